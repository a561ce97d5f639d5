/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import com.google.common.collect.Maps;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.Rivals;
import io.hudinative.commit.write.TableFolder;
import io.hudinative.commit.write.Write;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.ColumnOrder;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.schema.SchemaEdit;
import io.hudinative.writer.sink.TaskResult;
import io.hudinative.writer.table.NewTable;
import io.hudinative.writer.table.TableOptions;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** A statement that writes rows, from its start to its commit. The workers carry out its {@link #plan}. */
public final class RowWrite {
    private final Write write;
    private final WritePlan plan;
    private final Snapshot read;
    private final Function<RowCommit, RowCommit.Outcome> outcome;
    private final Steps steps;
    private final Optional<TableFolder> newFolder;

    /** What a statement does under the lock, just before its commit and just after it. */
    private record Steps(Consumer<LockedTable> before, Consumer<LockedTable> after) {
        static final Steps NONE = new Steps(_ -> {}, _ -> {});
    }

    private RowWrite(
            Write write,
            WritePlan plan,
            Snapshot read,
            Function<RowCommit, RowCommit.Outcome> outcome,
            Steps steps,
            Optional<TableFolder> newFolder) {
        this.write = write;
        this.plan = plan;
        this.read = read;
        this.outcome = outcome;
        this.steps = steps;
        this.newFolder = newFolder;
    }

    /** Begins an INSERT, UPDATE, DELETE or MERGE. */
    public static RowWrite change(
            ManagedTable table, Snapshot read, WriteMode mode, String operation, Optional<BucketOptions> buckets) {
        WriteRules.of(read).checkFiles();
        CommitSchema schema = CommitSchema.of(read);
        new RowLayout(read.definition(), schema.avro());
        return begin(Recovery.lock(table), read, mode == WriteMode.OVERWRITE, operation, (write, locked) -> {
            Function<RowCommit, RowCommit.Outcome> outcome = commit -> {
                // Without partitions, even an empty result replaces the rows.
                List<String> overwritten = mode != WriteMode.OVERWRITE
                        ? List.of()
                        : read.definition().partitioning().parts().isEmpty() ? List.of("") : commit.partitions();
                return new RowCommit.Outcome(
                        operation, schema, read.allSlices(overwritten).toList(), Set.copyOf(overwritten)::contains);
            };
            return new RowWrite(
                    write,
                    WritePlan.of(write, mode, locked, read, schema.avro(), buckets),
                    read,
                    outcome,
                    Steps.NONE,
                    Optional.empty());
        });
    }

    /** Begins a write that replaces all rows. Without tasks, it is a TRUNCATE. */
    public static RowWrite overwrite(ManagedTable table, Snapshot read) {
        WriteRules.of(read).checkFiles();
        CommitSchema schema = CommitSchema.of(read);
        new RowLayout(read.definition(), schema.avro());
        return begin(
                Recovery.lock(table),
                read,
                true,
                "INSERT_OVERWRITE_TABLE",
                (write, locked) -> new RowWrite(
                        write,
                        WritePlan.of(write, WriteMode.OVERWRITE, locked, read, schema.avro(), Optional.empty())
                                .startingEmpty(),
                        read,
                        _ -> replacingAll(read, schema),
                        Steps.NONE,
                        Optional.empty()));
    }

    public static RowWrite create(ManagedTable table, NewTable created, WriteMode mode) {
        TableFolder folder = new TableFolder(table);
        LockedTable prepared = folder.prepare(created.properties(), created.indexes());
        try {
            CommitSchema schema = new CommitSchema(created.avro(), Optional.empty(), Optional.empty());
            return begin(
                    prepared,
                    prepared.snapshot(),
                    false,
                    "INSERT",
                    (write, empty) -> new RowWrite(
                            write,
                            WritePlan.of(write, mode, empty, empty, created.avro(), created.buckets())
                                    .startingEmpty(),
                            empty,
                            _ -> new RowCommit.Outcome("INSERT", schema, List.of(), _ -> true),
                            new Steps(_ -> {}, folder::publish),
                            Optional.of(folder)));
        } catch (RuntimeException e) {
            prepared.close();
            folder.discard();
            throw e;
        }
    }

    /** Begins a CREATE OR REPLACE of a table that {@link NewTable#hasLayoutOf has the same layout}. Its history stays. */
    public static RowWrite replace(ManagedTable table, Snapshot read, NewTable created, WriteMode mode) {
        WriteRules.of(read).checkFiles();
        SchemaEdit edit = new SchemaEdit(read);
        edit.replaceAll(created.columns());
        return begin(Recovery.lock(table), read, true, "INSERT_OVERWRITE_TABLE", (write, locked) -> {
            CommitSchema schema = edit.schema(write.time());
            TableDefinition definition = edit.definition(schema);
            List<String> indexed = new NewIndexes(locked.properties())
                    .columnStatistics(definition.schema())
                    .sourceFields();
            WritePlan plan = WritePlan.of(write, mode, locked, read, schema.avro(), created.buckets())
                    .withSchema(definition, schema.avro(), FileIndexes.indexedColumns(locked, definition, indexed))
                    .startingEmpty();
            List<String> declared = created.properties().list(ColumnOrder.PROPERTY);
            Consumer<Map<String, String>> options = values -> {
                ColumnOrder.change(values, write.time(), read.definition(), declared);
                values.remove(TableOptions.COMMENT);
                values.putAll(Maps.filterKeys(created.stated(), key -> !LockKeys.includes(key)));
            };
            return new RowWrite(
                    write,
                    plan,
                    read,
                    _ -> replacingAll(read, schema),
                    new Steps(
                            now -> SchemaCommit.stage(now, plan, options),
                            committed -> SchemaCommit.describe(committed, plan)),
                    Optional.empty());
        });
    }

    private static RowCommit.Outcome replacingAll(Snapshot read, CommitSchema schema) {
        return new RowCommit.Outcome(
                "INSERT_OVERWRITE_TABLE",
                schema,
                read.allSlices(read.partitions()).toList(),
                _ -> true);
    }

    /** Puts the instant on the timeline, unless the table has changed so that the write could not commit. */
    public static <T> T begin(
            LockedTable locked,
            Snapshot read,
            boolean replaces,
            String operation,
            BiFunction<Write, Snapshot, T> planner) {
        Snapshot now = locked.orRelease(() -> {
            new Rivals(locked, read, locked.timeline(), InstantTime.BEGINNING).commits();
            KeyIndex.allOf(locked.snapshot(), read.definition());
            return locked.snapshot();
        });
        Write write = replaces
                ? Write.begin(
                        locked,
                        Action.REPLACECOMMIT,
                        Optional.of(new Bodies.HoodieRequestedReplaceMetadata(operation, Optional.empty(), Map.of())))
                : Write.begin(
                        locked, now.properties().mergeOnRead() ? Action.DELTACOMMIT : Action.COMMIT, Optional.empty());
        try {
            return planner.apply(write, now);
        } catch (RuntimeException e) {
            write.abort();
            throw e;
        }
    }

    public WritePlan plan() {
        return plan;
    }

    /**
     * @param notes runs under the lock. It can refuse the commit, and returns what else that records
     * @param removed picks stored rows that the commit deletes too, by the values of some columns
     */
    public void finish(
            Coordinator coordinator,
            List<TaskResult> results,
            Function<LockedTable, Map<String, String>> notes,
            TupleDomain<ColumnReference> removed) {
        try {
            newFolder.ifPresent(TableFolder::checkOwn);
            RowCommit commit = new RowCommit(
                    write,
                    read,
                    coordinator.newTask(plan, write.table(), plan.base().map(_ -> read)),
                    results,
                    removed);
            commit.commit(
                    outcome.apply(commit),
                    locked -> {
                        newFolder.ifPresent(TableFolder::checkOwn);
                        steps.before().accept(locked);
                        return notes.apply(locked);
                    },
                    steps.after());
        } catch (RuntimeException e) {
            abort();
            throw e;
        }
    }

    /** Undoes the write, unless it has committed. */
    public void abort() {
        write.abort();
        newFolder.ifPresent(TableFolder::discard);
    }

    public ManagedTable table() {
        return write.table();
    }
}
