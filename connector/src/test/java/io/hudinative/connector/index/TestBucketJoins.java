/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static io.hudinative.connector.index.IndexedQueries.withBuckets;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.testing.QueryRunner;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** On a coordinator and two workers, so that a row in the wrong place would miss its partner. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
final class TestBucketJoins {
    private final TestLake lake = TestLake.shared();
    private final String texts =
            withBuckets("v6_mor_bucket_colon_keys", "bucketed_texts", "hoodie.bucket.index.num.buckets=4");
    private final String others =
            withBuckets("v9_mor_bucket_log_only", "bucketed_others", "hoodie.bucket.index.num.buckets=3");
    private final String integers =
            withBuckets("v9_mor_bucket_log_only", "bucketed_integers", "hoodie.bucket.index.num.buckets=3");
    private final Session bucketed = session(true);
    private QueryRunner cluster;

    @BeforeAll
    void start() throws Exception {
        cluster = lake.startCluster(2);
        lake.addCatalog(cluster, "checked", Map.of("hudi.facts.max-check-size", "1TB"));
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @Test
    void joinOnTheBucketKeyNeedsNoShuffle() {
        assertSameRowsWithShuffles(
                "SELECT l.id, l.price, r.name FROM %s l JOIN %s r ON l.id = r.id".formatted(integers, others), 0);
    }

    @Test
    void aggregationOnTheBucketKeyNeedsNoShuffle() {
        assertSameRowsWithShuffles("SELECT id, count(*), max(price) FROM %s GROUP BY id".formatted(integers), 0);
    }

    @Test
    void onlyTheSideWithoutBucketsIsShuffled() {

        assertSameRowsWithShuffles(
                "SELECT l.id, r.name FROM %s l JOIN %s r ON l.id = r.id"
                        .formatted(integers, lake.table("v9_mor_event_time")),
                1);
    }

    @Test
    void wrongBucketCountAndTextKeysAreShuffled() {
        String table = withBuckets("v9_mor_bucket_log_only", "bucketed_wrongly", "hoodie.bucket.index.num.buckets=6");
        for (String sql : List.of(
                "SELECT id, count(*) FROM %s GROUP BY id".formatted(table),
                "SELECT k, count(*) FROM %s GROUP BY k".formatted(texts))) {
            assertThat(shuffles(bucketed, sql)).isEqualTo(shuffles(session(false), sql));
            assertThat(cluster.execute(bucketed, sql))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(cluster.execute(session(false), sql));
        }
    }

    private void assertSameRowsWithShuffles(String sql, int shuffles) {
        // The shuffle goes once a background check has seen every file.
        assertEventually(() ->
                assertThat(shuffles(bucketed, sql)).isEqualTo(shuffles).isLessThan(shuffles(session(false), sql)));
        assertThat(cluster.execute(bucketed, sql))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(cluster.execute(session(false), sql));
    }

    private long shuffles(Session session, String sql) {
        return ((String) cluster.execute(session, "EXPLAIN " + sql).getOnlyValue())
                .lines()
                .filter(line -> line.contains("Output partitioning:") && !line.contains("SINGLE"))
                .count();
    }

    private static Session session(boolean bucketExecution) {
        return TestLake.session()
                .setSystemProperty("join_distribution_type", "PARTITIONED")
                .setSystemProperty("join_reordering_strategy", "NONE")
                .setCatalog("checked")
                .setCatalogSessionProperty("checked", "bucket_execution_enabled", Boolean.toString(bucketExecution))
                .build();
    }
}
