/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.lang.Math.toIntExact;

import com.google.common.collect.Maps;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.type.HudiField;
import io.hudinative.internals.ChosenRows;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.page.Blocks;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.reader.ColumnReader;
import io.trino.parquet.reader.ColumnReaderFactory;
import io.trino.parquet.reader.FilteredRowRanges;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import org.joda.time.DateTimeZone;

/** Reads a few rows of flat columns by row number: a page per column, all columns at once. */
final class PointScan implements RowBatch.Stream {
    private static final int MAX_ROWS = 32;

    private final ParquetFile file;
    private final List<ColumnBinding> bindings;
    private final ParquetReaderOptions options;
    private final int[] rows;
    private final Iterator<BlockMetadata> groups;

    private PointScan(ParquetFile file, List<ColumnBinding> bindings, int[] rows, ParquetReaderOptions options) {
        this.file = file;
        this.bindings = bindings;
        this.options = options;
        this.rows = rows;
        this.groups = file.footer().rowGroups().iterator();
    }

    /** Empty where the general scan is needed. */
    static Optional<RowBatch.Stream> create(
            ParquetFile file, List<ColumnBinding> bindings, RowSelection selection, ParquetReaderOptions options) {
        ParquetFooter footer = file.footer();
        boolean applies = selection.part().equals(SlicePart.WHOLE)
                && selection
                        .only()
                        .filter(only -> only.getCardinality() <= MAX_ROWS)
                        .isPresent()
                && footer.pagesAddressable()
                && bindings.stream()
                        .flatMap(binding -> binding.stored().stream())
                        .noneMatch(stored -> stored.type().nested());
        if (!applies) {
            return Optional.empty();
        }
        int[] rows = selection.only().orElseThrow().stream()
                .filter(row -> !selection.dead().contains(row))
                .toArray();
        return Optional.of(new PointScan(file, bindings, rows, options));
    }

    @Override
    public RowBatch nextBatch() {
        while (groups.hasNext()) {
            BlockMetadata group = groups.next();
            int first = toIntExact(group.fileRowCountOffset());
            int[] offsets = Arrays.stream(rows)
                    .map(row -> row - first)
                    .filter(offset -> offset >= 0 && offset < group.rowCount())
                    .toArray();
            if (offsets.length > 0) {
                return new RowBatch(
                        SourcePage.create(file.guard(() -> read(group, offsets))),
                        position -> first + offsets[position]);
            }
        }
        return null;
    }

    private Page read(BlockMetadata group, int[] offsets) {
        ColumnIndexStore indexes =
                PageIndexes.of(file, file.dataSource(options), group, Set.of()).orElseThrow();
        Map<ColumnPath, ColumnChunkMetadata> chunks = Maps.uniqueIndex(group.columns(), ColumnChunkMetadata::getPath);
        // Looked up here, as only this thread may use the open file.
        Map<ColumnPath, OffsetIndex> pages = Maps.toMap(chunks.keySet(), indexes::getOffsetIndex);
        FilteredRowRanges ranges = new FilteredRowRanges(ChosenRows.ranges(group.rowCount(), offsets, offsets));
        ColumnReaderFactory readers = new ColumnReaderFactory(DateTimeZone.UTC, options);
        ParquetColumn root = file.footer().root();
        List<Block> blocks = file.table()
                .parallel()
                .map(
                        bindings,
                        binding -> file.guard(() -> {
                            HudiField stored = binding.stored().orElse(null);
                            if (stored == null) {
                                return Blocks.constant(binding.whenAbsent(), offsets.length);
                            }
                            PrimitiveField field = (PrimitiveField) new ParquetFields()
                                    .field(root.child(stored.name()).orElseThrow(), stored.type());
                            ColumnPath path =
                                    ColumnPath.get(field.getDescriptor().getPath());
                            ColumnReader reader = readers.create(field, newSimpleAggregatedMemoryContext());
                            try (PrefetchedBytes bytes = file.openAgain()) {
                                long maxPageBytes = ParquetCalls.maxPageBytes(options);
                                ColumnPages column =
                                        new ColumnPages(file, bytes, chunks.get(path), pages.get(path), maxPageBytes);
                                reader.setPageReader(
                                        column.read(field.getDescriptor(), offsets, group.rowCount()),
                                        Optional.of(ranges));
                            }
                            reader.prepareNextRead(offsets.length);
                            Block values = reader.readPrimitive().getBlock();
                            ParquetScan.checkRows(values.getPositionCount() == offsets.length);
                            return binding.finish(values);
                        }));
        return new Page(offsets.length, blocks.toArray(Block[]::new));
    }

    @Override
    public void close() {}
}
