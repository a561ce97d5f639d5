/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.testing.QueryRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A coordinator that only plans and a worker that only reads, so all that they share has passed through JSON. */
final class TestCluster {
    private static final TestLake LAKE = TestLake.shared();

    private static QueryRunner cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = LAKE.startCluster(1);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "v6_mor_inflight | true",
                "v9_mor_event_time | id IN (4, 7, 8)",
                "v9_cow_trips | tip < 5.00 AND day > DATE '2024-01-02' AND city <> 'chennai'",
                "v9_mor_nested | true",
                "v9_mor_schema_on_read | true",
                "v9_mor_types | true",
                "v8_mor_timestamp_keygen | true",
                "v9_mor_partial_payload | true",
                "v9_mor_bucket_log_only | true"
            })
    void workerReadsWhatOneNodeDoes(String table, String filter) {
        String sql = "SELECT *, \"$path\", \"$partition\" FROM %s WHERE %s".formatted(LAKE.table(table), filter);

        assertThat(cluster.execute(sql)).isNotEmpty().containsExactlyInAnyOrderElementsOf(LAKE.query(sql));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT city, count(*), max(fare) FROM v9_mor_trips GROUP BY city",
                "SELECT uuid, fare FROM v9_mor_trips ORDER BY fare DESC, uuid LIMIT 5",
                "SELECT count(*) FROM (SELECT * FROM v9_mor_trips LIMIT 7)",
                "SELECT * FROM TABLE(system.incremental('lake', 'v9_mor_trips', '0'))",
                "SELECT * FROM TABLE(system.table_changes('lake', 'v9_mor_trips', '0'))"
            })
    void everyKindOfScanReachesTheWorker(String sql) {
        LAKE.table("v9_mor_trips");
        assertThat(cluster.execute(sql)).isNotEmpty().containsExactlyInAnyOrderElementsOf(LAKE.query(sql));
    }

    @Test
    void flushReachesTheWorker() {
        String sql = "SELECT * FROM " + LAKE.table("v9_mor_trips");
        cluster.execute("CALL system.flush_caches()");
        long cold = mergedBytes(sql);
        // A query's splits start side by side, and none may get ahead of the flush.
        for (int round = 0; round < 20; round++) {
            assertThat(mergedBytes(sql)).isZero();
            cluster.execute("CALL system.flush_caches()");
            assertThat(mergedBytes(sql)).isPositive().isEqualTo(cold);
        }
    }

    private static long mergedBytes(String sql) {
        return QueryTrace.of(cluster, cluster.getDefaultSession(), sql).count("read.logBytesMerged");
    }
}
