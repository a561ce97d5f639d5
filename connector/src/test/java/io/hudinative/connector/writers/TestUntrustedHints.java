/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TableEdits;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Indexes, statistics and folders that are wrong for a reason of their own, and those that are right in an unusual form. */
final class TestUntrustedHints {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        v5_cow_flink_catalog_keys  | id = 1                                              | 1
        v6_cow_updated_key         | id = 100                                            | 1
        v9_mor_merged_key          | code = 'C1'                                         | 1
        v5_cow_flink_year_by_type  | created = 1650000000000                             | 1
        v9_cow_kept_time_partition | day = '2024-06-15'                                  | 2
        v9_mor_kept_partition      | region = 'east'                                     | 6
        v9_cow_long_text           | note > 'b'                                          | 50
        v8_mor_true_micros         | widened = TIMESTAMP '2023-11-14 22:13:20.001'       | 1
        """)
    void filterFindsItsRows(String table, String condition, long rows) {
        assertThat(count(TestLake.session().build(), lake.table(table), condition))
                .isEqualTo(rows);
    }

    @Test
    void statisticsOfAnOldTableStayUntrustedAfterItsUpgrade() throws IOException {
        TableEdits.setProperty(
                lake.copy("v5_cow_flink_catalog_keys", "upgraded_statistics"), "hoodie.table.version", "6");
        assertThat(trace("SELECT * FROM upgraded_statistics WHERE ts > 5").count("plan.slicesSelected"))
                .isEqualTo(1);
    }

    @Test
    void datesStillPruneAfterTheMetadataTableIsCompacted() {
        QueryTrace scan = trace(
                "SELECT id FROM %s WHERE day = DATE '2024-02-01'".formatted(lake.table("v6_cow_compacted_statistics")));
        assertThat(scan.rows()).hasSize(1);
        assertThat(scan.count("plan.slicesDropped.column_stats")).isEqualTo(3);
    }

    @Test
    void flinksOwnOptionsPruneBuckets() throws IOException {
        Path table = lake.copy("v5_mor_flink_bucket_bulk", "flink_buckets");
        Files.writeString(
                Files.createDirectories(table.resolve(".hoodie/.aux")).resolve("table_option.properties"),
                "index.type=bucket\r\nhoodie.bucket.index.num.buckets=2\r\n");
        QueryTrace lookup = trace("SELECT * FROM flink_buckets WHERE id = 5 AND shop = 's'");
        assertThat(lookup.rows()).hasSize(1);
        assertThat(lookup.count("plan.slicesDropped.bucket_index")).isEqualTo(1);
    }

    @Test
    void onlyTrustSkipsTimeFoldersThatAreUnchecked() {
        String sql =
                "SELECT * FROM %s WHERE created = '2024-06-15 12:00:00'".formatted(lake.table("v6_cow_time_string"));
        assertThat(trace(sql).count("plan.partitionsDropped.path")).isPositive();
        assertThat(QueryTrace.of(lake.runner(), without("trust_time_folders"), sql)
                        .count("plan.partitionsDropped.path"))
                .isZero();
    }

    @Test
    void keptRowIsFoundWithStatisticsSwitchedOff() {
        assertThat(count(
                        without("column_stats_enabled"),
                        lake.table("v9_cow_kept_time_partition"),
                        "day = '2024-06-15'"))
                .isEqualTo(2);
    }

    private QueryTrace trace(String sql) {
        return QueryTrace.of(lake.runner(), TestLake.trustingSession().build(), sql);
    }

    private static Session without(String property) {
        return TestLake.session()
                .setCatalogSessionProperty("hudi", property, "false")
                .build();
    }

    private long count(Session session, String table, String condition) {
        return (Long) lake.query(session, "SELECT count(*) FROM %s WHERE %s".formatted(table, condition))
                .getOnlyValue();
    }
}
