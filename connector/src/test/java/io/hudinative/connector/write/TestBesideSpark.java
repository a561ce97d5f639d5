/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.Uninterruptibles;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A statement of Trino's and one of Spark's overlap in time. */
@Tag("slow")
final class TestBesideSpark {
    private static final Warehouse SHOP = Warehouse.of("beside", Map.of());
    private static SparkShop spark;

    @BeforeAll
    static void startSpark() {
        spark = new SparkShop();
    }

    @AfterAll
    static void stopSpark() {
        spark.close();
    }

    @Test
    void keyThatBothAddGetsOneRow() {
        Path table = SHOP.folder().resolve(SHOP.orders("shared", "MERGE_ON_READ"));
        SHOP.run("INSERT INTO shared VALUES (1, 1, 'first', 'oslo')");
        CompletableFuture<?> job =
                CompletableFuture.runAsync(() -> spark.upsert(table, "VALUES (2, 1, 'spark', 'pune')"));
        while (!job.isDone()
                && SHOP.snapshot("shared").timeline().instants().stream()
                        .noneMatch(instant -> instant.state() == TimelineInstant.State.INFLIGHT)) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
        }
        boolean committed = Race.commits(() -> SHOP.run("INSERT INTO shared VALUES (2, 2, 'trino', 'lima')"));
        job.join();
        SHOP.holds("shared", "1 1 first oslo", committed ? "2 2 trino lima" : "2 1 spark pune");
    }

    @Test
    void appendThatSparkOvertakesCommitsAndIsFound() {
        Path table = SHOP.folder().resolve(SHOP.orders("overtaken", "MERGE_ON_READ"));
        SHOP.run("INSERT INTO overtaken VALUES (1, 5, 'first', 'lima')");
        Overtaking.next(SHOP, () -> spark.upsert(table, "VALUES (2, 6, 'quick', 'lima')"));
        SHOP.run("INSERT INTO overtaken SELECT 3, overtaken(99), 'slow', 'lima'");
        SHOP.holds("overtaken", "1 5 first lima", "2 6 quick lima", "3 99 slow lima");
        assertThat(SHOP.with("partition_stats_enabled", "true").rows("SELECT id FROM overtaken WHERE ts = 99"))
                .containsExactly("3");
        assertThat(spark.query(table, "SELECT id FROM snapshot WHERE ts = 99")).containsExactly("3");
    }

    @Test
    void sparkReadsACompactionOfItsOwnLogsThatCopiedColumns() {
        Path table = SHOP.folder().resolve(SHOP.orders("patched", "MERGE_ON_READ"));
        SHOP.run("INSERT INTO patched SELECT n, 1, format('n%s', n), 'oslo' FROM TABLE(sequence(1, 30000)) t (n)");
        spark.upsert(table, "VALUES (7, 2, 'n7', 'oslo'), (29000, 3, 'n29000', 'oslo')");
        SHOP.run("ALTER TABLE patched EXECUTE compact");
        spark.upsert(table, "VALUES (8, 4, 'later', 'oslo')");
        assertThat(spark.query(table, "SELECT concat_ws(' ', id, ts, note) FROM snapshot WHERE ts > 1"))
                .containsExactly("29000 3 n29000", "7 2 n7", "8 4 later");
        assertThat(spark.rows(table)).hasSize(30000).isEqualTo(SHOP.rows("TABLE patched"));
    }

    @Test
    void sparkReadsAndWritesAfterChangesOfColumns() {
        Path table = SHOP.folder().resolve("altered");
        SHOP.run(
                "CREATE TABLE altered (id bigint, ts bigint, amount integer, note varchar, spare varchar, city varchar) "
                        + Warehouse.properties(
                                "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city']"),
                "INSERT INTO altered VALUES (1, 1, 10, 'a', 'x', 'oslo'), (2, 1, 20, 'b', 'y', 'lima')",
                "UPDATE altered SET note = 'logged' WHERE id = 1");
        for (String change : List.of(
                "DROP COLUMN spare", "RENAME COLUMN note TO remark", "ALTER COLUMN amount SET DATA TYPE bigint")) {
            SHOP.run("ALTER TABLE altered " + change);
            assertThat(spark.rows(table)).as(change).containsExactly("1 1 10 logged oslo", "2 1 20 b lima");
        }
        spark.upsert(table, "VALUES (2, 2, 5000000000, 'spark', 'lima')");
        SHOP.holds("altered", "1 1 10 logged oslo", "2 2 5000000000 spark lima");
    }

    @Test
    void sparkFindsRowsInPartitionsThatNoWriteTouchedAfterAChangeOfColumns() {
        Path table = SHOP.folder().resolve("sparse");
        SHOP.run(
                "CREATE TABLE sparse %s AS SELECT * FROM (VALUES (1, 100, 'oslo'), (2, 0, 'lima')) t (id, amount, city)"
                        .formatted(Warehouse.properties(
                                "table_type = 'COPY_ON_WRITE', primary_key = ARRAY['id'], partitioned_by = ARRAY['city']",
                                "('hoodie.schema.on.read.enable', 'true')")),
                "ALTER TABLE sparse ADD COLUMN extra integer",
                "INSERT INTO sparse (id, amount, extra, city) VALUES (3, 1, 5, 'lima')");
        assertThat(spark.query(table, "SELECT id FROM snapshot WHERE coalesce(extra, 0) = 0"))
                .containsExactlyInAnyOrder("1", "2");
        SHOP.run("ALTER TABLE sparse ALTER COLUMN amount SET DATA TYPE bigint");
        spark.upsert(table, "VALUES (4, 1, 6, 'lima')");
        assertThat(spark.query(table, "SELECT id FROM snapshot WHERE amount = 100"))
                .containsExactly("1");
        assertThat(spark.query(table, "SELECT id FROM snapshot WHERE amount < 100 AND id > 1"))
                .containsExactlyInAnyOrder("2", "3", "4");
    }

    @Test
    void sparkRepeatsNoKeyWhileTheRecordIndexIsAbsent() throws IOException {
        Path table = SHOP.folder().resolve("returned");
        TestReturningKeys.storeKeyTwice(SHOP, "returned");
        TestReturningKeys.failToRebuildRecordIndex(SHOP, "returned");
        assertThat(spark.rows(table)).containsExactly("1", "2");
        Throwable refusal = catchThrowable(() -> spark.upsert(table, "VALUES (1)"));
        SHOP.holds("returned", "1", "2");
        assertThat(refusal).hasMessageContaining("CLOSED_UNTIL_TRINO_RUNS_COMPACT");

        SHOP.run("ALTER TABLE returned EXECUTE compact");
        spark.upsert(table, "VALUES (1), (3)");
        SHOP.holds("returned", "1", "2", "3");
    }

    /** The slice has blocks with positions, and then blocks without. */
    @Test
    void sparkMergesNewKeysInTheLogsOfABucket() {
        Path table = SHOP.folder().resolve("bucketed");
        SHOP.run(
                "CREATE TABLE bucketed %s AS SELECT * FROM (VALUES (1, 1), (2, 1), (3, 1)) t (id, ts)"
                        .formatted(Warehouse.properties(
                                "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], bucket_count = 1")),
                "DELETE FROM bucketed WHERE id < 3",
                "INSERT INTO bucketed VALUES (1, 2), (3, 2), (4, 2), (5, 2)",
                "DELETE FROM bucketed WHERE id = 5");
        assertThat(spark.rows(table)).containsExactly("1 2", "3 2", "4 2");
        spark.upsert(table, "VALUES (4, 3)");
        spark.run(
                table,
                "CALL run_compaction(op => 'scheduleAndExecute', table => 'orders', options => 'hoodie.compact.inline.max.delta.commits=1')");
        SHOP.holds("bucketed", "1 2", "3 2", "4 3");
    }

    @Test
    void sparksIncrementalQueriesFollowARename() {
        Path table = SHOP.folder().resolve(SHOP.orders("followed", "MERGE_ON_READ"));
        SHOP.run("INSERT INTO followed VALUES (1, 1, 'a', 'oslo')");
        InstantTime end = SHOP.snapshot("followed")
                .timeline()
                .writes()
                .getLast()
                .completionTime()
                .orElseThrow();
        SHOP.run("ALTER TABLE followed RENAME COLUMN note TO remark");
        String query = "SELECT remark FROM hudi_table_changes('" + table + "', 'latest_state', 'earliest'%s)";
        assertThat(spark.query(table, query.formatted(""))).containsExactly("a");
        // Spark needs this option for any rename of its own too.
        spark.execute("SET hoodie.schema.on.read.enable = true");
        List<String> past = spark.query(table, query.formatted(", '%s'".formatted(end)));
        spark.execute("RESET hoodie.schema.on.read.enable");
        assertThat(past).containsExactly("a");
    }

    @Test
    void sparkReadsARowWhoseOrderingValueWasNull() {
        SHOP.run(
                "CREATE TABLE filled (id bigint, ts bigint) " + Warehouse.properties("ordering_fields = ARRAY['ts']"),
                "INSERT INTO filled VALUES (1, NULL)",
                "UPDATE filled SET ts = 5");
        assertThat(spark.rows(SHOP.folder().resolve("filled"))).containsExactly("1 5");
    }
}
