/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.sink;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Maps;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.Change;
import io.hudinative.writer.group.GroupWriter;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.insert.Inserter;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Takes the rows of one task of a statement, and writes their files. Rows are collected first, so that each partition's
 * new rows make few files, and each file group is written once.
 */
public final class RowSink implements AutoCloseable {
    // New rows are written out once this many times the buffer's size waits on the local disk.
    private static final int BUFFERS_ON_DISK = 32;

    private final WriteTask task;
    private final RowChecks checks;
    private final RowIdentities identities;
    private final RowSpool<String> newRows;
    private final RowSpool<RecordIndex.FileGroup> changes;
    private final Inserter inserter;

    /** Says which stored rows a statement changes. A sequence number is null where keys are unique. */
    public record OldRows(Block partitions, Block fileIds, Block keys, Block sequences) {
        RecordIndex.FileGroup group(int position) {
            return new RecordIndex.FileGroup(
                    VARCHAR.getSlice(partitions, position).toStringUtf8(),
                    VARCHAR.getSlice(fileIds, position).toStringUtf8());
        }
    }

    public RowSink(WriteTask task) {
        this.task = task;
        this.checks = new RowChecks(task.plan().definition(), task.layout());
        this.identities = new RowIdentities(task);
        this.newRows = new RowSpool<>(Change.types(task.layout()), task.bufferBytes());
        this.changes = new RowSpool<>(Change.types(task.layout()), task.bufferBytes());
        this.inserter = new Inserter(task, changes);
    }

    /** @param data has the layout's data columns */
    public void insert(Page data) {
        Page rows = withMeta(data, Change.ADD, nulls(data), nulls(data));
        checks.check(rows, _ -> true);
        Page keyed = withMeta(data, Change.ADD, nulls(data), identities.keys(rows));
        identities
                .partitions(keyed)
                .forEach((partition, positions) -> newRows.add(partition, RowLayout.take(keyed, positions)));
    }

    public void delete(Page data, OldRows old) {
        addChanges(withMeta(data, Change.REMOVE, old.sequences(), old.keys()), old, _ -> true);
    }

    /**
     * Gives rows new values. A row whose key or partition changes is deleted and inserted.
     *
     * @param assigned says whether the statement sets a column
     */
    public void update(Page data, OldRows old, Predicate<ColumnReference> assigned) {
        TableDefinition table = task.plan().definition();
        Page rows = withMeta(data, Change.REPLACE, old.sequences(), old.keys());
        checks.check(rows, assigned);
        Block keys = table.keys().fields().stream().anyMatch(assigned) ? identities.keys(rows) : old.keys();
        String[] partitions = new String[rows.getPositionCount()];
        if (table.partitioning().columns().stream().anyMatch(assigned)) {
            identities
                    .partitions(rows)
                    .forEach((partition, positions) -> positions.forEach(position -> partitions[position] = partition));
        } else {
            Arrays.setAll(
                    partitions,
                    position -> VARCHAR.getSlice(old.partitions(), position).toStringUtf8());
        }
        IntPredicate stays = position -> VARCHAR.getSlice(keys, position).equals(VARCHAR.getSlice(old.keys(), position))
                && utf8Slice(partitions[position]).equals(VARCHAR.getSlice(old.partitions(), position));
        addChanges(rows, old, stays);
        addChanges(Change.REMOVE.of(rows), old, stays.negate());
        Page moved = withMeta(data, Change.ADD, nulls(data), keys);
        split(moved, stays.negate(), position -> partitions[position]).forEach(newRows::add);
    }

    private void addChanges(Page rows, OldRows old, IntPredicate wanted) {
        split(rows, wanted, old::group).forEach(changes::add);
    }

    private static <K> Map<K, Page> split(Page rows, IntPredicate wanted, IntFunction<K> pile) {
        Map<K, IntArrayList> positions = new LinkedHashMap<>();
        IntStream.range(0, rows.getPositionCount())
                .filter(wanted)
                .forEach(position -> positions
                        .computeIfAbsent(pile.apply(position), _ -> new IntArrayList())
                        .add(position));
        return Maps.transformValues(positions, chosen -> RowLayout.take(rows, chosen));
    }

    private static Page withMeta(Page data, Change change, Block sequences, Block keys) {
        return data.prependColumn(keys)
                .prependColumn(sequences)
                .prependColumn(change.repeated(data.getPositionCount()));
    }

    private static Block nulls(Page data) {
        return RunLengthEncodedBlock.create(VARCHAR, null, data.getPositionCount());
    }

    /** Whether so many new rows wait that the caller should {@link #flush} before it adds more. */
    public boolean isFull() {
        return newRows.fileBytes() > BUFFERS_ON_DISK * task.bufferBytes();
    }

    public void flush() {
        inserter.insert(newRows);
        newRows.clear();
        task.files().checkPending(task.context().table().storage());
    }

    public TaskResult finish() {
        flush();
        List<WrittenFile> files = new ArrayList<>(inserter.files());
        List<TaskResult.Deferred> deferred = Collections.synchronizedList(new ArrayList<>());
        files.addAll(task.threads().flatMap(changes.keys(), group -> {
            if (task.files().claim(group)) {
                return Stream.of(GroupWriter.apply(task, group, task.slice(group), changes.pages(group)));
            }
            deferred.add(TaskResult.Deferred.store(task, group, changes.pages(group)));
            return Stream.empty();
        }));
        TaskResult result = new TaskResult(files, task.journal().finish(), deferred);
        task.files().checkPending(task.context().table().storage());
        return result;
    }

    public long memoryBytes() {
        return newRows.memoryBytes() + changes.memoryBytes();
    }

    @Override
    public void close() {
        try (changes) {
            newRows.close();
        }
    }
}
