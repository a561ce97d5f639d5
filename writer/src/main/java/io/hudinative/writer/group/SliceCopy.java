/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.StoredRowGroups;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.MicrosLabel;
import io.hudinative.metadata.schema.SchemaHistory;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.writer.file.BaseFileWriter;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.Page;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.parquet.format.RowGroup;
import org.roaringbitmap.RoaringBitmap;

/** Carries a slice's rows over to a new base file. A row group that nothing has touched is copied without being decoded. */
record SliceCopy(WriteTask task, FileSlice slice, BaseFileWriter file) {
    // Smaller row groups are written anew, so that a file that is filled row by row does not end up with thousands.
    private static final int LEAST_COPIED_ROWS = 20_000;

    /**
     * @param changedKeys the keys of the rows that may not be carried over
     * @param survivors drops those rows from a page
     */
    void run(KeyTable changedKeys, UnaryOperator<Page> survivors) {
        RoaringBitmap copied = new RoaringBitmap();
        Consumer<SourcePage> copiedRows = copyUntouched(changedKeys, copied);
        List<ColumnReference> columns = task.layout().columns();
        if (copied.isEmpty()) {
            task.read(slice, columns, page -> file.write(survivors.apply(page.getPage())));
            return;
        }
        task.read(slice, withPlaces(columns), page -> {
            IntArrayList[] positions = {new IntArrayList(), new IntArrayList()};
            for (int position = 0; position < page.getPositionCount(); position++) {
                positions[copied.contains(baseRow(page, position)) ? 1 : 0].add(position);
            }
            if (!positions[0].isEmpty()) {
                file.write(survivors.apply(
                        select(page, positions[0], columns.size()).getPage()));
            }
            if (!positions[1].isEmpty()) {
                copiedRows.accept(select(page, positions[1], columns.size()));
            }
        });
    }

    private Consumer<SourcePage> copyUntouched(KeyTable changedKeys, RoaringBitmap copied) {
        SchemaHistory history = task.context().definition().history();
        if (slice.base().isEmpty()
                || !history.alteredFields().isEmpty()
                || history.microsLabel() != MicrosLabel.RIGHT) {
            return _ -> {};
        }
        try (ParquetFile parquet = ParquetFile.open(task.context().table(), slice.firstFile())) {
            LegacyCalendar calendar = LegacyCalendar.of(parquet.footer().properties());
            Optional<StoredRowGroups> stored = Optional.of(parquet)
                    .filter(_ -> parquet.footer().rowCount() >= LEAST_COPIED_ROWS && !calendar.datesAndTimes())
                    .flatMap(_ -> StoredRowGroups.of(parquet, task.layout().parquet()));
            if (stored.isEmpty()) {
                return _ -> {};
            }
            RoaringBitmap untouched = untouchedRows(changedKeys);
            List<RowGroup> groups = new ArrayList<>();
            long start = 0;
            for (RowGroup group : stored.get().groups()) {
                long end = start + group.getNum_rows();
                if (group.getNum_rows() >= LEAST_COPIED_ROWS && untouched.contains(start, end)) {
                    groups.add(group);
                    copied.add(start, end);
                }
                start = end;
            }
            return task.context().table().parse(slice.firstFile().path(), () -> file.copy(stored.get(), groups));
        }
    }

    private RoaringBitmap untouchedRows(KeyTable changedKeys) {
        RoaringBitmap rows = new RoaringBitmap();
        task.read(
                slice,
                withPlaces(
                        changedKeys.size() == 0
                                ? List.of()
                                : List.of(task.layout().columns().get(RowLayout.KEY))),
                page -> {
                    VariableWidthBlock keys = changedKeys.size() == 0 ? null : Blocks.flatText(page.getBlock(0));
                    for (int position = 0; position < page.getPositionCount(); position++) {
                        int row = baseRow(page, position);
                        if (row >= 0 && (keys == null || changedKeys.find(keys, position) == KeyTable.ABSENT)) {
                            rows.add(row);
                        }
                    }
                });
        return rows;
    }

    private static List<ColumnReference> withPlaces(List<ColumnReference> columns) {
        return RowPlace.withNumber(Stream.concat(columns.stream(), Stream.of(RowPlace.LOG_BLOCK.column()))
                .toList());
    }

    /** Returns -1 for a row of a log. */
    private static int baseRow(SourcePage page, int position) {
        return page.getBlock(page.getChannelCount() - 2).isNull(position) ? RowPlace.number(page, position) : -1;
    }

    private static SourcePage select(SourcePage page, IntArrayList positions, int channels) {
        return new LazyPage(
                positions.size(),
                channels,
                channel -> positions.size() == page.getPositionCount()
                        ? page.getBlock(channel)
                        : Blocks.select(page.getBlock(channel), positions.elements(), 0, positions.size()));
    }
}
