/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.security.Identity;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.MaterializedResult;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Views that were stored under the defaults of earlier releases, and the step of docs/metastores.md that carries them over. */
final class TestViewsAfterAnUpgrade {
    private final TestLake lake = TestLake.shared();

    @Test
    void viewOverAnInstantOpensAsItWasAndIsCarriedOver() throws IOException {
        startWithATable("upgraded", Map.of("hudi.zoned-timestamps", "false"));
        lake.query(
                "CREATE VIEW upgraded.lake.recent AS SELECT id, seen, ARRAY[seen] AS nested FROM upgraded.lake.readings WHERE id > 590");
        Session tokyo = TestLake.session()
                .setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Asia/Tokyo"))
                .build();
        MaterializedResult before = lake.query(tokyo, "TABLE upgraded.lake.recent");

        lake.query("DROP CATALOG upgraded");
        start("upgraded", Map.of());
        MaterializedResult after = lake.query(tokyo, "TABLE upgraded.lake.recent");
        assertThat(after.getTypes()).isEqualTo(before.getTypes());
        assertThat(after).hasSize(9).containsExactlyInAnyOrderElementsOf(before);

        carryOver("upgraded.lake.recent");
        assertThat(lake.query(tokyo, "SELECT CAST(max(seen) AS varchar) FROM upgraded.lake.recent")
                        .getOnlyValue())
                .isEqualTo("2026-01-25 23:00:00.000000 UTC");
    }

    @Test
    void viewOfAllColumnsIsCarriedOverWhereTheRepeatingOnesAreWithheld() throws IOException {
        startWithATable("withheld", Map.of());
        lake.query("CREATE VIEW withheld.lake.whole AS SELECT * FROM withheld.lake.readings");
        lake.query("CREATE VIEW withheld.lake.keys AS SELECT _hoodie_record_key FROM withheld.lake.readings");

        lake.query("DROP CATALOG withheld");
        start("withheld", Map.of("hudi.assume-access-control", "true"));
        Session reader =
                TestLake.session().setIdentity(Identity.ofUser("reader")).build();
        assertTrinoExceptionThrownBy(() -> lake.query(reader, "TABLE withheld.lake.keys"))
                .hasErrorCode(PERMISSION_DENIED);
        assertTrinoExceptionThrownBy(() -> lake.query(reader, "TABLE withheld.lake.whole"))
                .hasErrorCode(StandardErrorCode.VIEW_IS_STALE);

        carryOver("withheld.lake.whole");
        assertThat(lake.query(reader, "TABLE withheld.lake.whole")).hasSize(600);
    }

    private void carryOver(String view) {
        String statement = (String) lake.query("SHOW CREATE VIEW " + view).getOnlyValue();
        lake.query(statement.replaceFirst("CREATE VIEW", "CREATE OR REPLACE VIEW"));
    }

    private void startWithATable(String catalog, Map<String, String> properties) throws IOException {
        Files.writeString(
                Files.createDirectories(lake.root().resolve("metastore-" + catalog))
                        .resolve(".lake.trinoSchema"),
                "{\"parameters\": {}}");
        start(catalog, properties);
        lake.query("CALL %s.system.register_table('lake', 'readings', 'local:///warehouse/lake/%s')"
                .formatted(catalog, lake.table("v9_cow_row_group_stats")));
    }

    private void start(String catalog, Map<String, String> properties) {
        lake.runner()
                .createCatalog(
                        catalog,
                        "hudi_native",
                        ImmutableMap.<String, String>builder()
                                .put("fs.local.enabled", "true")
                                .put("local.location", lake.root().toString())
                                .put("hive.metastore", "file")
                                .put("hive.metastore.catalog.dir", "local:///metastore-" + catalog)
                                .put("hive.metastore.version-compatibility", "UNSAFE_ASSUME_COMPATIBILITY")
                                .put("hudi.register-table-procedure.enabled", "true")
                                .putAll(properties)
                                .buildOrThrow());
    }
}
