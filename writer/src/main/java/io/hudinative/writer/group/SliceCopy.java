/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static com.google.common.base.Verify.verify;
import static io.trino.spi.type.BigintType.BIGINT;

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
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.RowGroup;
import org.roaringbitmap.RoaringBitmap;

/**
 * Carries a slice's rows over to a new base file. Encoding takes most of that time, so the stored pages of a row group that
 * has lost no row are copied. Where logs have replaced some of its rows, the new versions take the places of the old ones,
 * and only the columns in which they differ are encoded again.
 */
record SliceCopy(WriteTask task, FileSlice slice, BaseFileWriter file) {
    // Smaller row groups are written anew, so that a file that is filled row by row does not end up with thousands.
    private static final int LEAST_COPIED_ROWS = 20_000;

    /** @param changed collects the channels in which the logs differ from the stored rows */
    private record Reused(RowGroup stored, int start, BitSet changed) {
        long end() {
            return start + stored.getNum_rows();
        }
    }

    private interface RowsAction {
        /** @param first the number of the page's first row in the base file. The others follow it without a gap */
        void accept(Reused group, SourcePage rows, int first);
    }

    /**
     * @param changedKeys the keys of the rows that may not be carried over
     * @param survivors drops those rows from a page
     */
    void run(KeyTable changedKeys, UnaryOperator<Page> survivors) {
        RoaringBitmap copied = copyRowGroups(changedKeys);
        List<ColumnReference> columns = task.layout().columns();
        if (copied.isEmpty()) {
            task.read(slice, columns, page -> file.write(survivors.apply(page.getPage())));
            return;
        }
        task.read(slice, columnsAnd(RowPlace.BASE_ROW), page -> {
            IntArrayList rest = new IntArrayList();
            for (int position = 0; position < page.getPositionCount(); position++) {
                if (!copied.contains(baseRow(page, position))) {
                    rest.add(position);
                }
            }
            if (!rest.isEmpty()) {
                file.write(survivors.apply(select(page, rest).getPage()));
            }
        });
    }

    /** Returns the numbers of the base rows that the new file now has, each in its latest version. */
    private RoaringBitmap copyRowGroups(KeyTable changedKeys) {
        RoaringBitmap copied = new RoaringBitmap();
        SchemaHistory history = task.context().definition().history();
        if (slice.base().isEmpty()
                || !history.alteredFields().isEmpty()
                || history.microsLabel() != MicrosLabel.RIGHT) {
            return copied;
        }
        try (ParquetFile parquet = ParquetFile.open(task.context().table(), slice.firstFile())) {
            LegacyCalendar calendar = LegacyCalendar.of(parquet.footer().properties());
            Optional<StoredRowGroups> stored = Optional.of(parquet)
                    .filter(_ -> parquet.footer().rowCount() >= LEAST_COPIED_ROWS && !calendar.datesAndTimes())
                    .flatMap(_ -> StoredRowGroups.of(parquet, task.layout().parquet()));
            if (stored.isEmpty()) {
                return copied;
            }
            LogPatches patches = new LogPatches(task.layout().columns(), task.bufferBytes());
            RoaringBitmap staying = stayingRows(changedKeys, patches);
            List<Reused> groups = new ArrayList<>();
            int start = 0;
            for (RowGroup group : stored.get().groups()) {
                Reused reused = new Reused(group, start, new BitSet());
                if (group.getNum_rows() >= LEAST_COPIED_ROWS && staying.contains(start, reused.end())) {
                    groups.add(reused);
                    copied.add(start, reused.end());
                }
                start = Math.toIntExact(reused.end());
            }
            return task.context().table().parse(slice.firstFile().path(), () -> {
                copy(stored.get(), groups, patches);
                return copied;
            });
        }
    }

    /** Returns the places in the base file that have exactly one row to carry over, and keeps those rows that logs hold. */
    private RoaringBitmap stayingRows(KeyTable changedKeys, LogPatches patches) {
        RoaringBitmap taken = new RoaringBitmap();
        RoaringBitmap unusable = new RoaringBitmap();
        task.read(slice, columnsAnd(RowPlace.LOG_BLOCK, RowPlace.BASE_ROW), page -> {
            VariableWidthBlock keys = changedKeys.size() == 0 ? null : Blocks.flatText(page.getBlock(RowLayout.KEY));
            Block logBlocks = page.getBlock(page.getChannelCount() - 2);
            for (int position = 0; position < page.getPositionCount(); position++) {
                int row = baseRow(page, position);
                if (row >= 0
                        && !(taken.checkedAdd(row)
                                && (keys == null || changedKeys.find(keys, position) == KeyTable.ABSENT)
                                && (logBlocks.isNull(position) || patches.add(row, page, position)))) {
                    unusable.add(row);
                }
            }
        });
        return RoaringBitmap.andNot(taken, unusable);
    }

    private void copy(StoredRowGroups source, List<Reused> groups, LogPatches patches) {
        int channels = task.layout().columns().size();
        readBase(
                groups,
                (group, rows, first) -> IntStream.range(0, channels)
                        .filter(channel -> !group.changed().get(channel) && patches.changes(rows, first, channel))
                        .forEach(group.changed()::set));
        AtomicReference<Consumer<SourcePage>> open = new AtomicReference<>();
        readBase(groups, (group, rows, first) -> {
            if (first == group.start()) {
                open.set(file.copy(source, group.stored(), group.changed()));
            }
            open.get()
                    .accept(new LazyPage(
                            rows.getPositionCount(),
                            channels,
                            channel -> group.changed().get(channel)
                                    ? patches.apply(rows.getBlock(channel), first, channel)
                                    : rows.getBlock(channel)));
        });
    }

    /** Gives the action all stored rows of the groups, in order. No column is decoded that it does not ask for. */
    private void readBase(List<Reused> groups, RowsAction action) {
        if (groups.isEmpty()) {
            return;
        }
        AtomicInteger seen = new AtomicInteger();
        task.read(slice.baseOnly().orElseThrow(), columnsAnd(RowPlace.BASE_ROW), page -> {
            int count = page.getPositionCount();
            int first = seen.getAndAdd(count);
            verify(
                    count == 0 || baseRow(page, count - 1) == first + count - 1,
                    "the base file's rows are out of order");
            for (Reused group : groups) {
                int from = Math.max(first, group.start());
                int to = (int) Math.min(first + count, group.end());
                if (from < to) {
                    action.accept(
                            group, select(page, IntArrayList.toList(IntStream.range(from - first, to - first))), from);
                }
            }
        });
        verify(seen.get() >= groups.getLast().end(), "the base file lacks rows");
    }

    private List<ColumnReference> columnsAnd(RowPlace... places) {
        return Stream.concat(task.layout().columns().stream(), Stream.of(places).map(RowPlace::column))
                .toList();
    }

    /** Returns -1 for a row of a log that has no known place in the base file. */
    private static int baseRow(SourcePage page, int position) {
        Block rows = page.getBlock(page.getChannelCount() - 1);
        return rows.isNull(position) ? -1 : (int) BIGINT.getLong(rows, position);
    }

    /** Returns some rows of the page, without its places. */
    private SourcePage select(SourcePage page, IntArrayList positions) {
        return new LazyPage(
                positions.size(),
                task.layout().columns().size(),
                channel -> positions.size() == page.getPositionCount()
                        ? page.getBlock(channel)
                        : Blocks.select(page.getBlock(channel), positions.elements(), 0, positions.size()));
    }
}
