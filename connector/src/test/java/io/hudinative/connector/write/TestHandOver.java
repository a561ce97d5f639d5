/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Collections.nCopies;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hudi's own jobs and services carry on from what the last ones left on the timeline, also if those were ours. */
final class TestHandOver {
    private static final Warehouse SHOP = Warehouse.of("handed_over", Map.of());
    private static final String NO_UPKEEP = "('trino.upkeep', 'false')";

    /** Hudi would otherwise archive a replacecommit once the savepoint is dropped, and the files it replaced would count again. */
    @Test
    void cleanNamesTheSavepointsWhoseFilesItKept() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("saved", "COPY_ON_WRITE", NO_UPKEEP)),
                "ALTER TABLE saved EXECUTE savepoint");
        String saved = SHOP.lastCommit("saved");
        SHOP.run("UPDATE saved SET ts = 2", "TRUNCATE TABLE saved", "ALTER TABLE saved EXECUTE purge_history");
        Snapshot snapshot = SHOP.snapshot("saved");
        TimelineInstant clean = last(snapshot, Action.CLEAN);
        assertThat(List.of(
                        clean.readBody(snapshot.table(), TestHandOver::savepoints),
                        clean.readPlan(snapshot.table(), Action.CLEAN, TestHandOver::savepoints)))
                .allSatisfy(named -> assertThat(named).hasValue(saved));
    }

    /** Hudi archives the replacecommits before a clean's earliest retained commit, as if their old files were gone. */
    @Test
    void cleanDoesNotPassAnOverwriteWhoseOldFilesItKeeps() {
        SHOP.run(
                "CREATE TABLE overlapped %s AS SELECT * FROM (VALUES (1, 'oslo'), (2, 'lima')) t (n, city)"
                        .formatted(Warehouse.properties(
                                "table_type = 'COPY_ON_WRITE', partitioned_by = ARRAY['city']", NO_UPKEEP)),
                "UPDATE overlapped SET n = 3 WHERE city = 'lima'");
        Overtaking.next(SHOP, () -> SHOP.run("UPDATE overlapped SET n = 4 WHERE city = 'lima'"));
        SHOP.with("insert_mode", "OVERWRITE").run("INSERT INTO overlapped SELECT overtaken(5), 'oslo'");
        SHOP.run("ALTER TABLE overlapped EXECUTE clean(retained_commits => 1)");
        Snapshot snapshot = SHOP.snapshot("overlapped");
        assertThat(new Retention(snapshot.table(), snapshot.timeline()).earliestRetained())
                .isEqualTo(last(snapshot, Action.REPLACECOMMIT).time());
    }

    /** Hudi's next plan looks only at these partitions, and at those that have been written since. */
    @ParameterizedTest
    @CsvSource({"compact, COMMIT, COMPACTION", "optimize, REPLACECOMMIT, CLUSTERING"})
    void planNamesThePartitionsThatItLeavesOut(String table, Action completed, Action requested) {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (2, 1, 'b', 'lima')"
                        .formatted(SHOP.orders(table, "MERGE_ON_READ", NO_UPKEEP)),
                "UPDATE %s SET ts = 2".formatted(table),
                "ALTER TABLE %1$s EXECUTE %1$s WHERE city = 'oslo'".formatted(table));
        Snapshot snapshot = SHOP.snapshot(table);
        assertThat(last(snapshot, completed)
                        .readPlan(
                                snapshot.table(),
                                requested,
                                plan -> (requested == Action.CLUSTERING ? plan.field("clusteringPlan") : plan)
                                        .field("missingSchedulePartitions").items().stream()
                                                .map(AvroValue::asString)
                                                .toList())
                        .orElseThrow())
                .contains("city=lima");
    }

    /** A job that finds no checkpoint in the active timeline silently starts over. */
    @ParameterizedTest
    @CsvSource({"streamed, streamer.checkpoint.key.v2", "sunk, _hudi_streaming_sink_checkpoint"})
    void checkpointOfAJobIsArchivedOnlyOnceTrinoIsTheSoleWriter(String table, String key) throws IOException {
        String insert = "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(brief(table));
        SHOP.run(insert);
        TimelineInstant checkpoint = last(SHOP.snapshot(table), Action.COMMIT);
        addCheckpoint(SHOP.folder().resolve(table).resolve(checkpoint.file().path()), key);
        SHOP.run(nCopies(5, insert).toArray(String[]::new));
        assertThat(SHOP.snapshot(table).timeline().writeTimes()).startsWith(checkpoint.time());

        SHOP.run("ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)".formatted(table), insert);
        assertThat(SHOP.snapshot(table).timeline().writeTimes()).doesNotContain(checkpoint.time());
    }

    /** The second compaction of the metadata table deletes the files that the statement found when it began. */
    @Test
    void deleteOutlivesTheFilesOfTheRecordIndex() throws IOException {
        String table = "outlived";
        SHOP.run("INSERT INTO %s SELECT n, 1, 'a', IF(n = 1, 'oslo', 'pune') FROM TABLE(sequence(1, 3000)) t (n)"
                .formatted(brief(table)));
        // A commit of another engine's lacks the mark which says that the record index is exact.
        addCheckpoint(
                SHOP.folder()
                        .resolve(table)
                        .resolve(
                                last(SHOP.snapshot(table), Action.COMMIT).file().path()),
                "other");
        String grow = "INSERT INTO " + table + " SELECT n, 1, 'a', 'pune' FROM TABLE(sequence(%1$s000, %1$s100)) t (n)";
        Overtaking.next(
                SHOP,
                () -> SHOP.run(grow.formatted(4), grow.formatted(5), grow.formatted(6), "CALL system.flush_caches()"));
        SHOP.run("DELETE FROM outlived WHERE id = overtaken(1)");
        assertThat(SHOP.rows("SELECT * FROM outlived WHERE id = 1")).isEmpty();
        SHOP.isValid(table);
    }

    /** The plan of a compaction has this size at some 30,000 file groups. */
    @Test
    void largePlanIsArchived() throws IOException {
        String insert = "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(brief("planned"));
        SHOP.run(insert, insert, insert);
        TimelineInstant clean = last(SHOP.snapshot("planned"), Action.CLEAN);
        Files.write(
                SHOP.folder().resolve("planned/.hoodie/timeline/%s.clean.requested".formatted(clean.time())),
                new byte[17 << 20],
                APPEND);
        SHOP.run(nCopies(6, insert).toArray(String[]::new));
        assertThat(SHOP.snapshot("planned").timeline().find(clean.time())).isEmpty();
    }

    @Test
    void longWriteIsNotArchivedAheadOfThoseThatItOutlasted() {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (3, 1, 'c', 'pune')".formatted(brief("outlasted")));
        AtomicReference<String> seen = new AtomicReference<>();
        Overtaking.next(SHOP, () -> {
            SHOP.run(nCopies(4, "UPDATE outlasted SET ts = ts + 1 WHERE id = 3").toArray(String[]::new));
            seen.set(SHOP.lastCommit("outlasted"));
        });
        SHOP.run("UPDATE outlasted SET ts = overtaken(7) WHERE id = 1", "ALTER TABLE outlasted EXECUTE clean");
        assertThat(SHOP.rows("SELECT id, ts FROM TABLE(system.incremental('shop', 'outlasted', '%s'))"
                        .formatted(seen.get())))
                .containsExactly("1 7");
    }

    /** Spark runs any compaction that it finds pending, after it has rolled the first attempt back. It writes no heartbeat. */
    @Test
    void compactionThatSparkHasTakenOverIsLeftToIt() throws IOException {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("taken", "MERGE_ON_READ", NO_UPKEEP)),
                "UPDATE taken SET ts = 2");
        SHOP.scheduleCompaction("taken");
        String time = last(SHOP.snapshot("taken"), Action.COMPACTION).time().text();
        String base = "city=oslo/group_0-1-2_%s.parquet".formatted(time);
        List<String> sparks = List.of(
                ".hoodie/timeline/%s.compaction.inflight".formatted(time),
                ".hoodie/.temp/%s/%s.marker.MERGE".formatted(time, base),
                base);
        Path folder = SHOP.folder().resolve("taken");
        for (String path : sparks) {
            Files.createDirectories(folder.resolve(path).getParent());
            Files.createFile(folder.resolve(path));
        }
        // Trino's own attempt has left its heartbeat, and the times of its plan and its inflight file.
        FileTime planned =
                Files.getLastModifiedTime(folder.resolve(".hoodie/timeline/%s.compaction.requested".formatted(time)));
        Files.writeString(
                Files.createDirectories(folder.resolve(".hoodie/.trino/" + time))
                        .resolve("start"),
                planned.toMillis() + " 1");
        Path heartbeat = Files.writeString(folder.resolve(".hoodie/.heartbeat/" + time), "trino");
        Files.setLastModifiedTime(heartbeat, FileTime.fromMillis(0));

        SHOP.run("INSERT INTO taken VALUES (2, 1, 'b', 'lima')");
        assertThat(SHOP.files("taken")).containsAll(sparks);
        assertThat(heartbeat).doesNotExist();
    }

    @Test
    void rivalCountsEvenIfItIsArchivedBeforeTheCommit() {
        assertThat(outlastArchival("archived_rival", 1, 2))
                .failsWithin(1, MINUTES)
                .withThrowableThat()
                .withMessageContaining("archived");
        assertThat(SHOP.value("SELECT ts, note FROM archived_rival WHERE id = 1"))
                .isEqualTo("7 a");
    }

    @Test
    void archivalOfTheCommitThatAStatementReadIsNoConflict() {
        assertThat(outlastArchival("archived_base", 2, 0)).succeedsWithin(1, MINUTES);
        assertThat(SHOP.rows("SELECT ts, note FROM archived_base WHERE id < 3")).containsExactly("1 slow1", "7 b");
    }

    /**
     * Runs a slow update of key 1, which begins while a rival is pending and ends after an archival. That archival keeps
     * the last commit before the slow update.
     *
     * @param commitsBetween how many commits lie between the rival's start and the slow update's
     */
    private static CompletableFuture<Void> outlastArchival(String table, int rivalsKey, int commitsBetween) {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (2, 1, 'b', 'lima'), (3, 1, 'c', 'pune')"
                .formatted(brief(table)));
        String elsewhere = "UPDATE %s SET ts = ts + 1 WHERE id = 3".formatted(table);
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<Void> archived = new CompletableFuture<>();
        CompletableFuture<Void> go = new CompletableFuture<>();
        CompletableFuture<Void> slow = go.thenRunAsync(
                () -> SHOP.run(
                        "UPDATE %s SET note = 'slow' || CAST(overtaken(1) AS varchar) WHERE id = 1".formatted(table)),
                Thread::startVirtualThread);
        Overtaking.next(SHOP, () -> {
            SHOP.run(nCopies(commitsBetween, elsewhere).toArray(String[]::new));
            Overtaking.next(SHOP, () -> {
                begun.complete(null);
                archived.join();
            });
            go.complete(null);
            begun.join();
        });
        SHOP.run("UPDATE %s SET ts = overtaken(7) WHERE id = %s".formatted(table, rivalsKey));
        SHOP.run(nCopies(4, elsewhere).toArray(String[]::new));
        archived.complete(null);
        return slow;
    }

    private static String brief(String table) {
        return SHOP.orders(
                table,
                "COPY_ON_WRITE",
                "('hoodie.keep.max.commits', '3')",
                "('hoodie.keep.min.commits', '2')",
                "('hoodie.clean.commits.retained', '1')",
                "('hoodie.metadata.compact.max.delta.commits', '1')");
    }

    private static void addCheckpoint(Path commit, String key) throws IOException {
        GenericRecord body;
        try (DataFileReader<GenericRecord> in = new DataFileReader<>(commit.toFile(), new GenericDatumReader<>())) {
            body = in.next();
        }
        body.put("extraMetadata", Map.of(key, "{\"default_single_writer\":\"7\"}"));
        try (DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
            out.create(body.getSchema(), commit.toFile()).append(body);
        }
    }

    private static String savepoints(AvroValue body) {
        StringBuilder named = new StringBuilder();
        body.field("extraMetadata").forEachEntry((key, value) -> {
            assertThat(key).isEqualTo("savepointed_timestamps");
            named.append(value.asString());
        });
        return named.toString();
    }

    private static TimelineInstant last(Snapshot snapshot, Action action) {
        return snapshot.timeline().instants().reversed().stream()
                .filter(instant -> instant.is(action))
                .findFirst()
                .orElseThrow();
    }
}
