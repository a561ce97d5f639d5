/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.reliability;

import static io.hudinative.format.HudiErrorCode.HUDI_LIMIT_EXCEEDED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TableEdits;
import io.hudinative.connector.testing.TestLake;
import io.trino.testing.MaterializedResult;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A fault is called what it is, and a cache outlives no setting that it depends on. */
final class TestFaultsAndLimits {
    private final TestLake lake = TestLake.shared();

    @Test
    void footerLimitIsTheCatalogs() {
        lake.addCatalog("small_footers", Map.of("parquet.max-footer-read-size", "1kB"));
        assertTrinoExceptionThrownBy(
                        () -> lake.query("SELECT fare FROM small_footers.lake." + lake.table("v9_cow_trips")))
                .hasErrorCode(HUDI_LIMIT_EXCEEDED)
                .hasMessageContaining("parquet.max-footer-read-size");
    }

    @Test
    void indexThatCannotBeReadIsUnusable() throws IOException {
        wipe(lake.copy("v9_mor_trips", "unusable_index").resolve(".hoodie/metadata/record_index"));
        assertThat(lake.query("SELECT name FROM \"unusable_index$indexes\" WHERE state = 'unusable'")
                        .getOnlyColumn())
                .containsExactly("record_index");
    }

    @Test
    void cachedListingRemembersItsFallback() throws IOException {
        wipe(lake.copy("v9_mor_trips", "cached_fallback").resolve(".hoodie/metadata/files"));
        for (int run = 0; run < 2; run++) {
            QueryTrace trace = QueryTrace.of(
                    lake.runner(),
                    TestLake.session()
                            .setCatalogSessionProperty("hudi", "statistics_enabled", "false")
                            .build(),
                    "SELECT fare FROM cached_fallback");
            assertThat(trace.count("plan.indexFallbacks")).as("run %s", run).isPositive();
        }
    }

    @Test
    void cachedDeletesFollowAChangeOfOrderingFields() throws IOException {
        Path table = lake.copy("v9_mor_event_time", "reordered");
        MaterializedResult before = lake.query("SELECT * FROM reordered");
        TableEdits.setProperty(table, "hoodie.table.ordering.fields", "ts,id");
        MaterializedResult cached = lake.query("SELECT * FROM reordered");
        lake.query("CALL system.flush_caches()");
        assertThat(HashMultiset.create(cached))
                .isEqualTo(HashMultiset.create(lake.query("SELECT * FROM reordered")))
                .isNotEqualTo(HashMultiset.create(before));
    }

    private static void wipe(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                Files.write(file, new byte[toIntExact(Files.size(file))]);
            }
        }
    }
}
