/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.lang.Math.toIntExact;

import com.google.common.collect.Maps;
import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.type.HudiField;
import io.hudinative.internals.ChosenRows;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.page.PageStream;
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
import java.util.function.Function;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import org.joda.time.DateTimeZone;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads a few rows by their row numbers, for lookups. It fetches only the pages that hold them, and all columns in
 * parallel, where Trino's reader would read one column after another. Nested columns are not supported.
 */
final class PointScan implements PageStream {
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

    /** Returns a point scan, or empty if the read needs a {@link ParquetScan}. */
    static Optional<PageStream> create(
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
        int[] rows = RoaringBitmap.andNot(selection.only().orElseThrow(), selection.dead())
                .toArray();
        return Optional.of(new PointScan(file, bindings, rows, options));
    }

    @Override
    public SourcePage next() {
        while (groups.hasNext()) {
            BlockMetadata group = groups.next();
            int first = toIntExact(group.fileRowCountOffset());
            int[] offsets = Arrays.stream(rows)
                    .map(row -> row - first)
                    .filter(offset -> offset >= 0 && offset < group.rowCount())
                    .toArray();
            if (offsets.length > 0) {
                return SourcePage.create(file.guard(() -> read(group, offsets)));
            }
        }
        return null;
    }

    private Page read(BlockMetadata group, int[] offsets) {
        ColumnIndexStore indexes =
                PageIndexes.of(file, file.dataSource(options), group, Set.of()).orElseThrow();
        Map<ColumnPath, ColumnChunkMetadata> chunks = Maps.uniqueIndex(group.columns(), ColumnChunkMetadata::getPath);
        // The offset indexes are read before the work is shared out, because the open file is not thread-safe.
        Map<ColumnPath, OffsetIndex> pages = Maps.toMap(chunks.keySet(), indexes::getOffsetIndex);
        FilteredRowRanges ranges = new FilteredRowRanges(ChosenRows.ranges(group.rowCount(), offsets, offsets));
        ColumnReaderFactory readers = new ColumnReaderFactory(DateTimeZone.UTC, options);
        ParquetColumn root = file.footer().root();
        int first = toIntExact(group.fileRowCountOffset());
        Function<ColumnBinding, Block> readColumn = binding -> file.guard(() -> {
            HudiField stored = binding.stored().orElse(null);
            if (stored == null) {
                return binding.unstoredValues(offsets.length, position -> first + offsets[position]);
            }
            PrimitiveField field = (PrimitiveField)
                    new ParquetFields().field(root.child(stored.name()).orElseThrow(), stored.type());
            ColumnPath path = ColumnPath.get(field.getDescriptor().getPath());
            ColumnReader reader = readers.create(field, newSimpleAggregatedMemoryContext());
            try (PrefetchedBytes bytes = file.openAgain()) {
                ColumnPages column = new ColumnPages(file, bytes, chunks.get(path), pages.get(path), options);
                reader.setPageReader(column.read(offsets, group.rowCount()), Optional.of(ranges));
            }
            reader.prepareNextRead(offsets.length);
            Block values = reader.readPrimitive().getBlock();
            ParquetScan.checkRows(values.getPositionCount() == offsets.length);
            return binding.finish(values);
        });
        return new Page(
                offsets.length,
                file.table().parallel().map(bindings, readColumn).toArray(Block[]::new));
    }
}
