/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static java.lang.Math.toIntExact;

import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.type.HudiField;
import io.hudinative.internals.ChosenRows;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.reader.ParquetReader;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads selected rows of a Parquet file with Trino's reader, and tracks each row's number in the file.
 *
 * <p>Dead rows are known by that number. Trino's own row number column cannot be used, because once pages are pruned it
 * counts only the rows that remain.
 */
public final class ParquetScan implements PageStream {
    private final ParquetFile file;
    private final List<ColumnBinding> bindings;
    private final RowSelection selection;
    private final ParquetReaderOptions options;
    private final AggregatedMemoryContext memory;
    private final List<Column> columns = new ArrayList<>();
    private final int[] readerChannels;

    private final RowGroupPruner pruner;
    private final Iterator<BlockMetadata> groups;
    private final int start;
    private final int end;

    private ParquetReader reader;
    private AggregatedMemoryContext readerMemory;
    private Iterator<RowRanges.Range> ranges;
    private int groupStart;
    private int nextRow;
    private int rangeEnd;

    /** @param domains the predicate for each channel that has one. Rows that fail it may be left out */
    public ParquetScan(
            ParquetFile file,
            List<ColumnBinding> bindings,
            Map<Integer, Domain> domains,
            RowSelection selection,
            ParquetReaderOptions options,
            AggregatedMemoryContext memory) {
        this.file = file;
        this.bindings = bindings;
        this.selection = selection;
        this.options = options;
        this.memory = memory;
        ParquetFooter footer = file.footer();
        ParquetFields fields = new ParquetFields();
        Map<ColumnDescriptor, Domain> leafDomains = new HashMap<>();
        boolean mayMatch = true;
        this.readerChannels = new int[bindings.size()];
        for (int channel = 0; channel < bindings.size(); channel++) {
            ColumnBinding binding = bindings.get(channel);
            Domain domain = domains.get(channel);
            readerChannels[channel] = binding.stored().isPresent() ? columns.size() : -1;
            if (binding.stored().isEmpty()) {
                mayMatch &= domain == null
                        || domain.includesNullableValue(binding.whenAbsent().getValue());
                continue;
            }
            HudiField stored = binding.stored().get();
            columns.add(new Column(
                    stored.name(),
                    fields.field(footer.root().child(stored.name()).orElseThrow(), stored.type())));
            PrimitiveField leaf = fields.leaves().getLast();
            if (domain != null
                    && binding.conversion().isEmpty()
                    && leaf.getType().equals(domain.getType())) {
                leafDomains.merge(leaf.getDescriptor(), domain, Domain::intersect);
            }
        }
        fields.leaves().forEach(leaf -> file.checkReadable(leaf.getDescriptor()));
        this.pruner = new RowGroupPruner(file, file.dataSource(options), options, fields.leaves(), leafDomains);
        this.groups = mayMatch ? footer.rowGroups().iterator() : Collections.emptyIterator();
        this.start = selection.partStart(footer, selection.part().index());
        this.end = selection.partStart(footer, selection.part().index() + 1);
    }

    @Override
    public SourcePage next() {
        return file.guard(() -> {
            while (reader != null || openNextGroup()) {
                SourcePage page = nextRow < end ? reader.nextPage() : null;
                if (page == null) {
                    checkRows(nextRow >= end || (nextRow == rangeEnd && !ranges.hasNext()));
                    close();
                    continue;
                }
                SourcePage selected = select(page);
                if (selected.getPositionCount() > 0) {
                    return selected;
                }
            }
            return null;
        });
    }

    private boolean openNextGroup() throws IOException {
        while (groups.hasNext()) {
            BlockMetadata group = groups.next();
            RowGroupPruner.Plan plan =
                    pruner.plan(group, start, end, selection.only()).orElse(null);
            if (plan != null) {
                readerMemory = memory.newAggregatedMemoryContext();
                Optional<ChosenRows> chosen = plan.ranges().map(ChosenRows::new);
                reader = file.newReader(
                        columns, List.of(plan.group()), plan.source(), readerMemory, options, chosen.map(rows -> rows));
                checkRows(chosen.stream().allMatch(ChosenRows::taken));
                ranges = plan.ranges()
                        .orElseGet(() -> RowRanges.createSingle(group.rowCount()))
                        .getRanges()
                        .iterator();
                groupStart = toIntExact(group.fileRowCountOffset());
                nextRange();
                return true;
            }
        }
        return false;
    }

    /**
     * Fails if Trino's reader returned other rows than planned. With wrong row numbers, deleted rows could come back.
     */
    static void checkRows(boolean asPlanned) {
        if (!asPlanned) {
            throw new IllegalStateException("Trino's Parquet reader did not return the planned rows");
        }
    }

    private void nextRange() {
        checkRows(ranges.hasNext());
        RowRanges.Range range = ranges.next();
        nextRow = groupStart + (int) range.from;
        rangeEnd = groupStart + (int) range.to + 1;
    }

    private SourcePage select(SourcePage page) {
        int size = page.getPositionCount();
        int first = nextRow;
        RoaringBitmap dead = selection.dead();
        if (selection.only().isEmpty() && first >= start && size <= Math.min(rangeEnd, end) - first) {
            nextRow += size;
            if (dead.isEmpty()) {
                return project(page, null, size, position -> first + position);
            }
            int[] live = RoaringBitmap.andNot(RoaringBitmap.bitmapOfRange(first, nextRow), dead)
                    .toArray();
            for (int index = 0; index < live.length; index++) {
                live[index] -= first;
            }
            return project(page, live, live.length, position -> first + live[position]);
        }

        int[] positions = new int[size];
        int[] rows = new int[size];
        int count = 0;
        RoaringBitmap only = selection.only().orElse(null);
        long wanted = only == null ? 0 : only.nextValue(first);
        for (int position = 0; position < size; position++) {
            if (nextRow == rangeEnd) {
                nextRange();
            }
            int row = nextRow++;
            if (only != null && wanted >= 0 && wanted < row) {
                wanted = only.nextValue(row);
            }
            if ((only == null || wanted == row) && row >= start && row < end && !dead.contains(row)) {
                positions[count] = position;
                rows[count++] = row;
            }
        }
        return project(page, positions, count, position -> rows[position]);
    }

    private SourcePage project(SourcePage page, @Nullable int[] positions, int count, IntUnaryOperator rowNumbers) {
        return new LazyPage(count, bindings.size(), channel -> {
            ColumnBinding binding = bindings.get(channel);
            if (readerChannels[channel] < 0) {
                return binding.unstoredValues(count, rowNumbers);
            }
            return file.guard(() -> {
                Block block = page.getBlock(readerChannels[channel]);
                return binding.finish(
                        count == page.getPositionCount() ? block : Blocks.select(block, positions, 0, count));
            });
        });
    }

    /** Closes the reader of the current row group. The file belongs to the caller, and stays open. */
    @Override
    public void close() {
        ParquetReader open = reader;
        reader = null;
        if (open != null) {
            file.guard(() -> {
                open.close();
                return open;
            });
            readerMemory.close();
        }
    }
}
