/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
        String insert = "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')"
                .formatted(SHOP.orders(
                        table,
                        "COPY_ON_WRITE",
                        "('hoodie.keep.max.commits', '3')",
                        "('hoodie.keep.min.commits', '2')",
                        "('hoodie.clean.commits.retained', '1')",
                        "('hoodie.metadata.compact.max.delta.commits', '1')"));
        SHOP.run(insert);
        TimelineInstant checkpoint = last(SHOP.snapshot(table), Action.COMMIT);
        addCheckpoint(SHOP.folder().resolve(table).resolve(checkpoint.file().path()), key);
        SHOP.run(nCopies(5, insert).toArray(String[]::new));
        assertThat(SHOP.snapshot(table).timeline().writeTimes()).startsWith(checkpoint.time());

        SHOP.run("ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)".formatted(table), insert);
        assertThat(SHOP.snapshot(table).timeline().writeTimes()).doesNotContain(checkpoint.time());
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
