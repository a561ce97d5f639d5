/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.differential.FlinkJob.Compaction;
import io.hudinative.differential.FlinkLayout.Trait;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Draws the jobs that write one table, and takes the model through them. */
final class FlinkJobGenerator {
    private final Dice dice;
    private final FlinkLayout layout;
    private final TableModel model;
    private final BatchGenerator batches;
    private final Map<Integer, Integer> newestOrderingById = new HashMap<>();
    private final Map<Integer, Integer> deleteOrderingById = new HashMap<>();
    private final Set<Integer> deletedInCheckpoint = new HashSet<>();

    FlinkJobGenerator(Dice dice, FlinkLayout layout) {
        this.dice = dice;
        this.layout = layout;
        // No change is late across a delete, so the rows do not depend on when logs are merged.
        TableLayout mergedAtOnce =
                new TableLayout(5, TableLayout.Storage.COPY_ON_WRITE, TableLayout.Merge.EVENT_TIME, Set.of());
        this.model = new TableModel(mergedAtOnce);
        this.batches = new BatchGenerator(dice, mergedAtOnce, layout.columns(), model);
    }

    /** Returns three jobs. On a merge-on-read table, each treats compaction in a different way. */
    List<FlinkJob> jobs() {
        List<Compaction> remaining = new ArrayList<>(List.of(Compaction.values()));
        List<FlinkJob> jobs = new ArrayList<>();
        while (!remaining.isEmpty()) {
            Compaction compaction = remaining.remove(dice.between(0, remaining.size() - 1));
            List<List<Batch.Change>> checkpoints =
                    Stream.generate(this::checkpoint).limit(dice.between(3, 4)).toList();
            jobs.add(new FlinkJob(
                    checkpoints,
                    dice.chance(50),
                    layout.has(Trait.MERGE_ON_READ) ? compaction : Compaction.NONE,
                    model.snapshot()));
        }
        return jobs;
    }

    List<Integer> busiestIds() {
        return batches.busiestIds();
    }

    private List<Batch.Change> checkpoint() {
        deletedInCheckpoint.clear();
        List<Batch.Change> changes = new ArrayList<>();
        for (int remaining = dice.between(1, 2); remaining > 0; remaining--) {
            List<Batch.Change> adapted =
                    batch().changes().stream().map(this::adapt).toList();
            model.apply(new Batch(Batch.Operation.UPSERT, layout.columns(), adapted));
            changes.addAll(adapted);
        }
        return changes;
    }

    private Batch batch() {
        if (newestOrderingById.isEmpty() || dice.chance(15)) {
            return batches.inserts(layout.columns());
        }
        // A new job loads its state from the logs' keys, deleted or not, and so may look in a key's former partition.
        boolean mayMove = layout.has(Trait.BUCKET_INDEX) || !layout.has(Trait.MERGE_ON_READ);
        return dice.chance(15) ? batches.deletes(layout.columns()) : batches.upserts(layout.columns(), mayMove);
    }

    private Batch.Change adapt(Batch.Change change) {
        Row row = change.row().with(Column.TS, ordering(change));
        newestOrderingById.merge(row.id(), row.ordering(), Math::max);
        if (change.delete()) {
            deleteOrderingById.put(row.id(), row.ordering());
            deletedInCheckpoint.add(row.id());
        }
        // Flink allows no null in a primary key.
        if (layout.has(Trait.COMPOSITE_KEY) && row.get(Column.PART).isEmpty()) {
            row = row.with(Column.PART, ValueType.ZERO);
        }
        if (layout.has(Trait.NESTED_PARTITIONS)) {
            row = row.with(Column.NOTE, row.id() % 2);
        }
        return new Batch.Change(row, change.delete());
    }

    /**
     * Hudi 0.13 lets a late change win across a delete, which later releases do not, so none is late there. It also
     * puts a flush's delete block after its data block, so a delete must lose to a re-insert by its value alone.
     */
    private int ordering(Batch.Change change) {
        int id = change.row().id();
        boolean deleteBlocks = layout.has(Trait.MERGE_ON_READ) && !layout.has(Trait.CHANGELOG_MODE);
        if (!change.delete()) {
            int margin = deleteBlocks && deletedInCheckpoint.contains(id) ? 1 : 0;
            return Math.max(change.row().ordering(), deleteOrderingById.getOrDefault(id, 0) + margin);
        }
        int ordering = Math.max(change.row().ordering(), newestOrderingById.getOrDefault(id, 0));
        // Hudi takes the int 0 for no value.
        boolean intZero = layout.columns().type(Column.TS) == ValueType.INT && ordering == ValueType.ZERO;
        return deleteBlocks && intZero ? ordering + 1 : ordering;
    }
}
