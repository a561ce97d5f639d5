/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.trino.Session;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to a value that do not name its column. The rules are in access-rules.json, and hide the partition column {@code region}. */
final class TestWithheldValues {
    private static final TestLake LAKE = TestLake.shared();
    private static final String SOURCE = "v9_mor_event_time";

    @BeforeAll
    static void createCatalogs() {
        TestTables.unpack(SOURCE, LAKE.root().resolve("ruled/sales.db/guarded"));
        // The test server is given its rules by a call, and not by a file.
        Map<String, String> ruled =
                Map.of("hudi.catalog.warehouse", "local:///ruled", "hudi.assume-access-control", "true");
        LAKE.addCatalog("ruled", ruled);
        LAKE.addCatalog(
                "lenient",
                ImmutableMap.<String, String>builder()
                        .putAll(ruled)
                        .put("hudi.allow-repeating-columns", "true")
                        .put("hudi.allow-value-ranges", "true")
                        .buildOrThrow());
    }

    @ParameterizedTest
    @ValueSource(strings = {"_hoodie_record_key", "_hoodie_partition_path", "\"$path\"", "\"$partition\""})
    void namingARepeatingColumnIsDeniedUnlessAllowed(String column) {
        for (String sql : List.of(
                "SELECT %s FROM guarded",
                "SELECT id FROM guarded WHERE %s = 'east'",
                "SELECT id FROM guarded ORDER BY %s",
                "SELECT count(*) FROM guarded JOIN (VALUES 'east') other (%1$s) USING (%1$s)",
                "SELECT id FROM guarded WHERE %s = 'no such value'",
                "SELECT id FROM guarded ORDER BY %s LIMIT 1",
                "SELECT max(%s) FROM guarded")) {
            assertDenied("masked", sql.formatted(column), "hudi.allow-repeating-columns");
        }
        assertThat(as("masked", "SELECT %s FROM lenient.sales.guarded".formatted(column)))
                .isNotEmpty();
    }

    @Test
    void selectAllLeavesTheRepeatingColumnsOut() {
        MaterializedResult rows = as("masked", "SELECT * FROM guarded");
        assertThat(as("masked", "TABLE guarded")).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(rows.getColumnNames())
                .contains("id", "_hoodie_commit_time")
                .doesNotContainAnyElementsOf(AccessPolicy.REPEATING_COLUMNS);
        assertThat(rows.toString()).contains("hidden").doesNotContain("east");
        assertThat(as("masked", "SELECT column_name FROM information_schema.columns WHERE table_name = 'guarded'")
                        .getOnlyColumn())
                .containsExactlyElementsOf(rows.getColumnNames());
    }

    @Test
    void whoMaySeeEverythingKeepsTheFunctionsAndSystemTables() {
        assertThat(as(
                                "owner",
                                "SELECT DISTINCT _hoodie_partition_path FROM TABLE(system.incremental('sales', 'guarded', '0'))")
                        .getOnlyColumn())
                .contains("east");
        for (String source :
                List.of("TABLE(system.validate('sales', 'guarded'))", "\"guarded$files\"", "\"guarded$history\"")) {
            assertThat(as("owner", "SELECT * FROM " + source)).as(source).isNotEmpty();
        }
        assertThat(as("owner", "TABLE \"guarded$replicas\"")).isEmpty();
    }

    @Test
    void hidingAColumnDoesNotLetAFunctionRepeatIt() {
        Session hiding = Session.builder(session("no_region"))
                .setCatalogSessionProperty("ruled", "columns_to_hide", "[\"region\"]")
                .build();
        assertTrinoExceptionThrownBy(
                        () -> LAKE.query(hiding, "SELECT * FROM TABLE(system.incremental('sales', 'guarded', '0'))"))
                .hasErrorCode(PERMISSION_DENIED);
    }

    @Test
    void replicasNeedTheRightToThePartitionColumns() {
        assertDenied("masked", "TABLE \"guarded$replicas\"", "column masks");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"sales.db\".guarded",
                "\"sales.db\".\"guarded$files\"",
                "TABLE(system.incremental('sales.db', 'guarded', '0'))"
            })
    void aFoldersSuffixIsNoSecondName(String source) {
        assertThatThrownBy(() -> as("owner", "SELECT * FROM " + source))
                .hasMessageFindingMatch("does not exist|not found");
    }

    @Test
    void statisticsAndPlansShowNoValueOfAFilteredRow() {
        TestTables.unpack("v9_cow_trips", LAKE.root().resolve("ruled/sales.db/trips"));
        String sql = "SHOW STATS FOR (SELECT seats FROM %s.sales.trips)";
        assertThat(as("owner", sql.formatted("lenient"))
                        .getMaterializedRows()
                        .getFirst()
                        .getField(6))
                .isNotNull();
        MaterializedResult withheld = as("owner", sql.formatted("ruled"));
        assertThat(withheld.getMaterializedRows().getFirst().getFields().subList(5, 7))
                .containsOnlyNulls();
        assertThat(withheld.getMaterializedRows().getLast().getField(4)).isNotNull();

        Session optimizing = Session.builder(session("masked"))
                .setSystemProperty("optimize_metadata_queries", "true")
                .build();
        assertThat((String)
                        LAKE.query(optimizing, "EXPLAIN SELECT DISTINCT city FROM trips WHERE random() < length(city)")
                                .getOnlyValue())
                .doesNotContain("chennai");
    }

    @ParameterizedTest
    @CsvSource({"garbled, .parquet", "lost, .parquet", "garbled, .log.", "lost, .log."})
    void anErrorNamesTheFileButNotItsPartition(String harm, String kind) throws IOException {
        String table = harm + kind.replace(".", "");
        Path folder =
                TestTables.unpack(SOURCE, LAKE.root().resolve("ruled/sales.db").resolve(table));
        String path = (String)
                as("owner", "SELECT min(path) FROM \"%s$files\" WHERE path LIKE '%%east/%%%s%%'".formatted(table, kind))
                        .getOnlyValue();
        Path file = folder.resolve(path.substring(path.indexOf(table) + table.length() + 1));
        if (harm.equals("lost")) {
            Files.delete(file);
        } else {
            Files.write(file, new byte[toIntExact(Files.size(file))]);
        }
        for (String sql :
                List.of("SELECT * FROM ", "SELECT max(name), count(qty) FROM ", "SELECT name, \"$file_size\" FROM ")) {
            Throwable failure = catchThrowable(() -> as("masked", sql + table));
            assertThat(failure).hasMessageContainingAll(file.getFileName().toString(), "server's log");
            assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain("east");
        }
    }

    @Test
    void aPastVersionLacksAColumnThatRulesNowKnowByAnotherName() {
        TestTables.unpack("v9_mor_schema_on_read", LAKE.root().resolve("ruled/sales.db/renamed"));
        List<String> present = as("owner", "TABLE renamed").getColumnNames();
        String first = (String)
                as("owner", "SELECT min(timestamp) FROM \"renamed$timeline\"").getOnlyValue();
        String sql = "SELECT * FROM %s.sales.renamed FOR VERSION AS OF '%s'";
        assertThat(present).contains("cost").doesNotContain("price");
        assertThat(as("owner", sql.formatted("lenient", first)).getColumnNames())
                .contains("price");
        assertThat(as("owner", sql.formatted("ruled", first)).getColumnNames())
                .contains("id")
                .doesNotContain("price");
        assertDenied(
                "masked",
                "SELECT * FROM TABLE(system.incremental('sales', 'renamed', '0', '%s'))".formatted(first),
                "column masks");
    }

    private static void assertDenied(String user, String sql, String cause) {
        assertTrinoExceptionThrownBy(() -> as(user, sql))
                .hasErrorCode(PERMISSION_DENIED)
                .hasMessageContaining(cause);
    }

    private static MaterializedResult as(String user, String sql) {
        return LAKE.query(session(user), sql);
    }

    private static Session session(String user) {
        return TestLake.session()
                .setCatalog("ruled")
                .setSchema("sales")
                .setIdentity(Identity.ofUser(user))
                .build();
    }
}
