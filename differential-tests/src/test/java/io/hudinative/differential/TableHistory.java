/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.writer.Batch;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Takes a real table and its model through the same seeded steps. */
final class TableHistory {
    private final Dice dice;
    private final TableLayout layout;
    private final HudiWriter writer;
    private final TableModel model;
    private final BatchGenerator batches;
    private final List<String> steps = new ArrayList<>();
    private final List<String> failedWrites = new ArrayList<>();
    private Columns columns;
    private Optional<String> pendingCompaction = Optional.empty();

    private enum Step {
        INSERT(1),
        UPSERT(9),
        DELETE(3),
        EVOLVE(2),
        FAIL(2),
        ROLL_BACK(3),
        PLAN_COMPACTION(2),
        PLAN_COMPACTION_DURING_WRITE(3),
        COMPACT(2),
        CLUSTER(1),
        CLEAN(1),
        ARCHIVE(5);

        private final int weight;

        Step(int weight) {
            this.weight = weight;
        }
    }

    /** Creates the table, and commits its first rows. */
    TableHistory(Dice dice, TableLayout layout, Path folder) {
        this.dice = dice;
        this.layout = layout;
        this.columns = LayoutGenerator.columns(dice);
        this.writer = new HudiWriter(folder, layout, columns);
        this.model = new TableModel(layout);
        this.batches = new BatchGenerator(dice, layout, columns, model);
        steps.add(columns.toString());
        take(Step.INSERT);
    }

    void advance() {
        take(dice.oneOf(Arrays.stream(Step.values())
                .filter(this::possible)
                .flatMap(step -> Collections.nCopies(step.weight, step).stream())
                .toList()));
    }

    private boolean possible(Step step) {
        // A service that passes over some file groups would need a model that knows the groups.
        boolean idle = pendingCompaction.isEmpty() && failedWrites.isEmpty();
        return switch (step) {
            case INSERT, UPSERT, DELETE, EVOLVE, FAIL, CLEAN -> true;
            case ARCHIVE -> layout.has(TableLayout.Feature.SHORT_TIMELINE);
            case ROLL_BACK -> !failedWrites.isEmpty();
            case PLAN_COMPACTION -> layout.hasLogs() && idle;
            case PLAN_COMPACTION_DURING_WRITE ->
                layout.hasLogs() && idle && layout.version() >= 8 && layout.has(TableLayout.Feature.LAZY_ROLLBACK);
            case COMPACT -> layout.hasLogs() && (idle || pendingCompaction.isPresent());
            case CLUSTER -> idle && layout.storage() != TableLayout.Storage.LOG_BUCKETS;
        };
    }

    private void take(Step step) {
        steps.add(step.name());
        switch (step) {
            case INSERT -> commit(batches.inserts(columns));
            case UPSERT -> commit(batches.upserts(columns, pendingCompaction.isEmpty()));
            case DELETE -> commit(batches.deletes(columns));
            case EVOLVE -> commit(evolvedBatch());
            case FAIL -> failWrite();
            case ROLL_BACK -> writer.rollBack(failedWrites.removeLast());
            case PLAN_COMPACTION -> planCompaction();
            case PLAN_COMPACTION_DURING_WRITE -> {
                Batch batch = batches.upserts(columns, false);
                HudiWriter.PendingWrite write = begin(batch);
                planCompaction();
                writer.commit(write);
                model.apply(batch);
            }
            case COMPACT -> compact();
            case CLUSTER ->
                writer.cluster().ifPresent(_ -> {
                    model.planCompaction();
                    model.compact();
                });
            case CLEAN -> writer.clean();
            case ARCHIVE -> {
                // Hudi archives no commit whose files it has yet to clean.
                writer.clean();
                writer.archive();
            }
        }
    }

    /**
     * To update the record index, Hudi reads a commit's logs with the schema before it, and fails on a promoted type.
     */
    private Batch evolvedBatch() {
        boolean indexesLogs = layout.hasLogs() && layout.has(TableLayout.Feature.RECORD_INDEX);
        Columns evolved = LayoutGenerator.evolve(
                dice, columns, !indexesLogs || layout.storage() != TableLayout.Storage.LOG_BUCKETS);
        return indexesLogs ? batches.inserts(evolved) : batches.upserts(evolved, false);
    }

    private HudiWriter.PendingWrite begin(Batch batch) {
        if (!layout.has(TableLayout.Feature.LAZY_ROLLBACK)) {
            failedWrites.clear();
        }
        HudiWriter.PendingWrite write = writer.begin(batch);
        steps.add("  %s %s".formatted(write.instant(), batch));
        return write;
    }

    private void commit(Batch batch) {
        writer.commit(begin(batch));
        model.apply(batch);
        columns = batch.columns();
    }

    private void failWrite() {
        HudiWriter.PendingWrite write = begin(dice.chance(25) ? evolvedBatch() : batches.upserts(columns, false));
        if (dice.chance(50)) {
            steps.add("  after the metadata table's commit");
            writer.commitToMetadataTableOnly(write);
        }
        failedWrites.add(write.instant());
    }

    private void planCompaction() {
        pendingCompaction = writer.scheduleCompaction();
        pendingCompaction.ifPresent(_ -> model.planCompaction());
    }

    private void compact() {
        if (pendingCompaction.isEmpty()) {
            planCompaction();
        }
        pendingCompaction.ifPresent(instant -> {
            writer.compact(instant);
            model.compact();
        });
        pendingCompaction = Optional.empty();
    }

    Columns columns() {
        return columns;
    }

    TableModel model() {
        return model;
    }

    List<Integer> busiestIds() {
        return batches.busiestIds();
    }

    List<Row> readWithHudi() {
        return writer.readWithHudi();
    }

    /** Describes the steps so far, with their rows. */
    String describe() {
        return String.join("\n", steps);
    }
}
