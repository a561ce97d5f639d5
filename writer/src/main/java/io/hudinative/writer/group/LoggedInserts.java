/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import com.google.common.collect.Iterables;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.LogFileWriter;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.key.RowOrder;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Puts the new rows among a file group's changes into a log. Readers merge a log by key, so each key must be new to the group. */
final class LoggedInserts {
    private final WriteTask task;
    private final RecordIndex.FileGroup group;
    private final Iterable<Page> changes;
    private final Iterable<Page> rows;
    private final KeyTable keys = new KeyTable(16);
    private boolean exact;

    LoggedInserts(WriteTask task, RecordIndex.FileGroup group, Iterable<Page> changes) {
        this.task = task;
        this.group = group;
        this.changes = changes;
        this.rows = Iterables.transform(changes, page -> RowLayout.take(page, Change.ADD.in(page)));
    }

    /** Whether the table takes new rows in logs, and each of these rows has a key of its own and an ordering value. */
    boolean fitLog() {
        if (!task.plan().logsInserts() || task.plan().definition().merge().computesValues()) {
            return false;
        }
        // Hudi 0.x fails on a log's record whose precombine value is null, even where the latest write wins.
        List<RowOrder> orders = readers()
                .map(reader -> new RowOrder(reader.context().definition()))
                .toList();
        long count = 0;
        for (Page page : rows) {
            count += KeySearch.number(keys, page).length;
            if (orders.stream().anyMatch(order -> anyNull(order.values(task.layout(), page)))) {
                return false;
            }
        }
        return count == keys.size();
    }

    private Stream<WriteTask> readers() {
        return Stream.concat(Stream.of(task), new OldReaders(task).reading().stream());
    }

    private static boolean anyNull(Block[] values) {
        return Arrays.stream(values).anyMatch(Blocks::hasNull);
    }

    /** Whether the rows {@link #fitLog}, and all readers would show them as they are after the slice's present files. */
    boolean fitAfter(FileSlice slice) {
        exact = fitLog();
        if (exact) {
            KeySearch.find(task, slice, keys, List.of(keyColumn()), (_, _) -> exact = false);
        }
        if (exact && !slice.logs().isEmpty()) {
            readers().forEach(reader -> compareWithDeleted(reader, slice));
        }
        return exact;
    }

    /** A deleted key's old versions, and the delete itself, beat a new row whose ordering value is lower. */
    private void compareWithDeleted(WriteTask reader, FileSlice slice) {
        RowOrder order = new RowOrder(reader.context().definition());
        Slice[] orderings = new Slice[keys.size()];
        for (Page page : rows) {
            Block[] values = order.values(task.layout(), page);
            int[] numbers = KeySearch.number(keys, page);
            for (int position = 0; position < numbers.length; position++) {
                orderings[numbers[position]] = order.of(values, position);
            }
        }
        List<ColumnReference> columns =
                Stream.concat(Stream.of(keyColumn()), order.fields().stream()).toList();
        KeySearch.Visitor loses = (stored, numbers) -> {
            Block[] values = order.valuesAt(stored, 1);
            for (int position = 0; position < numbers.length; position++) {
                exact &= order.of(values, position).compareTo(orderings[numbers[position]]) <= 0;
            }
        };
        KeySearch.findLogEntries(reader, slice, keys, columns, loses);
        boolean fills = task.plan().definition().merge().fill() != MergeRules.Fill.NONE;
        slice.baseOnly()
                .ifPresent(base -> KeySearch.find(reader, base, keys, columns, (stored, numbers) -> {
                    loses.visit(stored, numbers);
                    // Partial updates would take values from the deleted row, and Spark fails on a null ordering value.
                    exact &= !fills && !anyNull(order.valuesAt(stored, 1));
                }));
    }

    void writeTo(LogFileWriter log) {
        Change.ADD.forEachBlock(task.layout(), changes, block -> {
            Page stamped = task.files().stamp(block);
            log.writeInserts(stamped);
            GroupWriter.noteAdded(task, stamped, group);
        });
    }

    /** Writes the first file of a new group. */
    WrittenFile writeFirstLog() {
        try (LogFileWriter log = new LogFileWriter(task.files(), group)) {
            writeTo(log);
            return log.finish();
        }
    }

    private ColumnReference keyColumn() {
        return task.layout().columns().get(RowLayout.KEY);
    }
}
