/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.PlannedScans;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.split.request.Index;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import io.trino.spi.predicate.TupleDomain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded histories in which Hudi's own writer repeats, moves, rekeys and misplaces rows. After each commit, shuffled
 * filters must give the rows of a scan that prunes nothing, whichever background checks have run so far.
 */
@Tag("slow")
final class TestUnrulyHistories {
    private static final int SEEDS = Integer.getInteger("unruly.seeds", 6);
    private static final int COMMITS = 9;
    private static final int IDS = 14;
    private static final int PARTITIONS = 3;

    static LongStream seeds() {
        return LongStream.range(0, SEEDS);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void pruningChangesNoRow(long seed, @TempDir Path root) {
        Dice dice = new Dice(seed);
        TableLayout layout = layout(seed, dice);
        Columns columns = new Columns(Map.of(
                Column.ID, dice.oneOf(List.of(ValueType.LONG, ValueType.STRING)),
                Column.PART, ValueType.INT,
                Column.TS, ValueType.LONG));
        Path folder = root.resolve("unruly");
        HudiWriter writer = new HudiWriter(folder, layout, columns);
        Optional<BucketOptions> buckets = Optional.of(
                        new BucketOptions(false, OptionalInt.of(HudiWriter.BUCKETS), "", List.of()))
                .filter(_ -> layout.storage() == TableLayout.Storage.LOG_BUCKETS);
        PlannedScans scans = new PlannedScans(folder, buckets, EnumSet.allOf(Index.class));
        long spared = 0;
        for (int commit = 0; commit < COMMITS; commit++) {
            String instant = writer.write(batch(dice, columns, commit));
            // Hudi refuses to roll back past a compaction of the metadata table, which comes later than this.
            if (commit == 2 && dice.chance(60)) {
                ask(scans, scans.latest(), dice, folder);
                writer.rollBack(instant);
            } else if (layout.hasLogs() && dice.chance(15)) {
                writer.scheduleCompaction().ifPresent(writer::compact);
            }
            Snapshot latest = scans.latest();
            spared += ask(scans, latest, dice, folder);
            InstantTime past = dice.oneOf(latest.commits()).time();
            ask(scans, latest.restrictTo(write -> !write.time().isAfter(past)), dice, folder);
        }
        assertThat(spared).as("slices that facts have ruled out").isPositive();
    }

    /** Returns how many slices the lookups of keys left out. */
    private static long ask(PlannedScans scans, Snapshot snapshot, Dice dice, Path folder) {
        TableDefinition table = snapshot.definition();
        ColumnReference partition = table.column(Column.PART.fieldName());
        List<TupleDomain<ColumnReference>> filters = new ArrayList<>();
        for (String column : List.of(Column.ID.fieldName(), Column.PART.fieldName(), MetaColumns.RECORD_KEY)) {
            filters.addAll(scans.storedValues(snapshot, List.of(table.column(column))));
        }
        Collections.shuffle(filters, new Random(dice.rank()));
        PlannedScans reference = new PlannedScans(folder, Optional.empty(), EnumSet.of(Index.FILES_INDEX));
        Snapshot unknown = reference
                .latest()
                .restrictTo(write -> snapshot.timeline().committed().contains(write.time()));
        long slices = snapshot.allSlices(snapshot.partitions()).count();
        long spared = 0;
        for (TupleDomain<ColumnReference> filter : filters) {
            PlannedScans.Result result = scans.scan(snapshot, filter);
            assertThat(result.rows()).as("%s", filter).isEqualTo(reference.unpruned(unknown, filter));
            spared += filter.getDomains().orElseThrow().containsKey(partition)
                    ? 0
                    : slices - result.slices().size();
            if (dice.chance(3)) {
                scans.runChecks();
            }
        }
        return spared;
    }

    /** Any six seeds in a row have each kind of storage on table versions 6 and 9. */
    private static TableLayout layout(long seed, Dice dice) {
        TableLayout.Storage storage = TableLayout.Storage.values()[(int) (seed % 3)];
        Set<TableLayout.Feature> features = EnumSet.of(TableLayout.Feature.METADATA_TABLE);
        if (storage != TableLayout.Storage.LOG_BUCKETS) {
            features.add(TableLayout.Feature.RECORD_INDEX);
            if (dice.chance(50)) {
                features.add(TableLayout.Feature.BLOOM_FILTERS);
            }
        }
        TableLayout.Merge merge = dice.oneOf(List.of(TableLayout.Merge.COMMIT_TIME, TableLayout.Merge.EVENT_TIME));
        return new TableLayout(seed % 2 == 0 ? 9 : 6, storage, merge, features);
    }

    /**
     * The writer's index is not global, so a key that comes with another partition is repeated there, and a delete then
     * removes one copy. The first commit is orderly, so that there are facts to outdate.
     */
    private static Batch batch(Dice dice, Columns columns, int commit) {
        Batch.Operation operation = commit == 0
                ? Batch.Operation.UPSERT
                : dice.oneOf(List.of(
                        Batch.Operation.UPSERT,
                        Batch.Operation.UPSERT,
                        Batch.Operation.INSERT,
                        Batch.Operation.DELETE));
        List<Batch.Change> changes = new ArrayList<>();
        for (int id = 0; id < IDS; id++) {
            if (!dice.chance(commit == 0 ? 70 : 30) && id != commit) {
                continue;
            }
            boolean moved = commit > 0 && dice.chance(30);
            Row keyedAs = new Row(Map.of(
                    Column.ID, ValueType.ZERO + id,
                    Column.PART, ValueType.ZERO + (moved ? dice.between(1, PARTITIONS) : id) % PARTITIONS,
                    Column.TS, ValueType.ZERO + dice.between(0, 5)));
            Row stored = keyedAs;
            if (commit > 0 && dice.chance(8)) {
                stored = stored.with(Column.ID, ValueType.ZERO + dice.between(0, 2 * IDS));
            }
            if (commit > 0 && dice.chance(15)) {
                stored = stored.with(Column.PART, ValueType.ZERO + dice.between(0, PARTITIONS));
            }
            boolean delete = operation == Batch.Operation.DELETE
                    || (commit > 0 && operation == Batch.Operation.UPSERT && dice.chance(20));
            changes.add(new Batch.Change(stored, delete, keyedAs));
        }
        return new Batch(operation, columns, changes);
    }
}
