/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Lists;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.Recovery;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.ColumnOrder;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.group.GroupWriter;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.schema.SchemaEdit;
import io.hudinative.writer.sink.TaskResult;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Commits a change to a table's columns. */
public final class SchemaCommit {
    // The coordinator rewrites the files by itself, as Trino gives such a statement no workers.
    private static final long MAX_REWRITTEN_BYTES = 20L << 30;

    private SchemaCommit() {}

    /**
     * Returns the table as the commit leaves it.
     *
     * @param order changes the declared order of the columns, which already has their new names
     */
    public static TableDefinition run(
            ManagedTable table, Snapshot read, SchemaEdit edit, Consumer<List<String>> order, Coordinator coordinator) {
        WriteRules.of(read).checkFiles();
        edit.check();
        boolean rewrites = edit.needsRewrite() && !SchemaEdit.hasSchemaOnRead(read);
        List<FileSlice> slices = rewrites ? read.allSlices(read.partitions()).toList() : List.of();
        if (slices.stream().mapToLong(FileSlice::totalBytes).sum() > MAX_REWRITTEN_BYTES) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Spark reads this change only if the files are rewritten, which is limited to tables of %s GB, or if it has %s. Once all readers have that option, set it in the table's extra_properties"
                            .formatted(MAX_REWRITTEN_BYTES >> 30, SchemaEdit.SCHEMA_ON_READ));
        }
        Map<String, String> names = edit.names();
        List<String> declared = new ArrayList<>(read.definition().schema().fields().stream()
                .map(field -> names.get(field.name()))
                .filter(name -> name != null && !MetaColumns.contains(name))
                .toList());
        order.accept(declared);
        boolean recordsOrder = read.properties().get(ColumnOrder.PROPERTY).isPresent()
                || !declared.equals(Lists.transform(edit.columns(), HudiField::name));
        return RowWrite.begin(Recovery.lock(table), read, false, "ALTER_SCHEMA", (write, locked) -> {
            CommitSchema schema = edit.schema(write.time());
            TableDefinition definition = edit.definition(schema);
            WritePlan before = WritePlan.of(write, WriteMode.MERGE, locked, read, schema.avro(), Optional.empty());
            WritePlan plan = before.withSchema(definition, schema.avro(), statistics(locked, before, edit, definition));
            WriteTask task = coordinator.newTask(plan, write.table(), Optional.of(read));
            TaskResult result = new TaskResult(
                    task.threads().map(slices, slice -> GroupWriter.rewrite(task, slice)), List.of(), List.of());
            RowCommit commit = new RowCommit(write, read, task, List.of(result), TupleDomain.none());
            commit.commit(
                    new RowCommit.Outcome("ALTER_SCHEMA", schema, List.of(), _ -> rewrites),
                    now -> {
                        if (edit.needsRewrite() && !rewrites) {
                            FileIndexes.of(
                                            now.snapshot(),
                                            FileIndexes.lacking(plan.statistics(), before.statistics()).stream()
                                                    .filter(definition.history()::altered)
                                                    .toList())
                                    .addUnknownFiles(commit.indexes());
                        }
                        stage(now, plan, values -> {
                            if (recordsOrder) {
                                ColumnOrder.change(values, write.time(), read.definition(), declared);
                            }
                        });
                        return Map.of();
                    },
                    committed -> describe(committed, plan));
            return definition;
        });
    }

    /** Returns the columns that had statistics, under their new names, and the new ones that Hudi would index. */
    private static List<ColumnReference> statistics(
            Snapshot locked, WritePlan before, SchemaEdit edit, TableDefinition after) {
        Map<String, String> names = edit.names();
        Set<String> indexed = before.statistics().stream()
                .map(column -> column.dottedName())
                .map(name -> names.getOrDefault(name, name))
                .collect(toImmutableSet());
        List<String> wanted = Stream.concat(
                        indexed.stream(),
                        new NewIndexes(locked.properties())
                                .columnStatistics(after.schema()).sourceFields().stream()
                                        .filter(name -> !names.containsValue(name)))
                .toList();
        return FileIndexes.indexedColumns(locked, after, wanted);
    }

    /**
     * Records the new schema in hoodie.properties, with a further change, so that both take effect with the commit. The
     * new columns are listed for statistics now too, as a listed name counts only while the schema has it.
     */
    static void stage(LockedTable table, WritePlan plan, Consumer<Map<String, String>> change) {
        HudiType present = table.snapshot().definition().schema();
        listStatistics(
                table,
                listed -> Stream.concat(
                                listed.stream(),
                                plan.statistics().stream()
                                        .map(ColumnReference::dottedName)
                                        .filter(name -> !listed.isEmpty()
                                                && ColumnReference.find(present, name)
                                                        .isEmpty()))
                        .distinct()
                        .toList());
        PropertiesFile.stage(
                table, plan.time(), change.andThen(values -> values.put(SchemaResolver.CREATE_SCHEMA, plan.avro())));
    }

    /** Brings the files that repeat the schema up to date. The commit is complete, so a failure here fails nothing. */
    static void describe(LockedTable table, WritePlan plan) {
        Cleanup.attempt("record the new columns", table.files(), () -> {
            listStatistics(table, _ -> Lists.transform(plan.statistics(), ColumnReference::dottedName));
            PropertiesFile.settle(table);
        });
    }

    private static void listStatistics(LockedTable table, UnaryOperator<List<String>> change) {
        new IndexBuilder(table, table.properties())
                .updateDefinitions(definitions -> definitions.computeIfPresent(
                        ColumnStatsIndex.PARTITION,
                        (name, old) -> new IndexDefinition(
                                name,
                                old.indexType(),
                                old.indexFunction(),
                                change.apply(old.sourceFields()),
                                old.indexOptions(),
                                old.version())));
    }
}
