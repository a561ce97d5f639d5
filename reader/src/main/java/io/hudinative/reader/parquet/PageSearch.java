/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.ceilDiv;
import static java.lang.Math.toIntExact;

import com.google.common.collect.Iterables;
import io.airlift.slice.Slice;
import io.hudinative.format.Parallel;
import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.type.HudiType;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyHits;
import io.hudinative.reader.key.KeyTable;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;

/**
 * Finds keys by comparing them with the raw bytes of a text column's Parquet pages, without building Trino blocks.
 * Several threads can each fetch and search a share of the pages. The pages must be plain-encoded, as those of unique
 * keys usually are, and the file must have an offset index.
 */
public final class PageSearch {
    private static final int MAX_REQUESTS = 8;
    private static final int MAX_REQUEST_BYTES = 4 << 20;
    // A thread holds the bytes of one request, and one decompressed page at a time.
    private static final int BYTES_PER_THREAD = MAX_REQUEST_BYTES + (2 << 20);

    private final ReadContext context;
    private final ParquetFile file;
    private final ColumnDescriptor column;
    private final ParquetReaderOptions options;

    /** Consecutive pages, which are fetched with one request. */
    private record Run(BlockMetadata group, ColumnChunkMetadata chunk, OffsetIndex offsets, List<Integer> pages) {
        long start() {
            return offsets.getOffset(pages.getFirst());
        }

        long end() {
            return offsets.getOffset(pages.getLast()) + offsets.getCompressedPageSize(pages.getLast());
        }
    }

    private PageSearch(ReadContext context, ParquetFile file, ColumnDescriptor column) {
        this.context = context;
        this.file = file;
        this.column = column;
        this.options = context.options().parquet();
    }

    /** Returns a search of the top-level column, or empty if the column is not stored in a searchable form. */
    static Optional<PageSearch> create(ReadContext context, ParquetFile file, String name) {
        ParquetFooter footer = file.footer();
        return footer.root()
                .child(name)
                .filter(column -> column.type().equals(HudiType.STRING)
                        && footer.pagesAddressable()
                        && context.options().parquet().isUseColumnIndex())
                .flatMap(ParquetColumn::descriptor)
                .filter(column -> footer.rowGroups().stream().allMatch(group -> plain(chunk(group, column))))
                .map(column -> new PageSearch(context, file, column));
    }

    private static boolean plain(ColumnChunkMetadata chunk) {
        return chunk.getEncodingStats().getDataEncodings().equals(Set.of(Encoding.PLAIN));
    }

    static ColumnChunkMetadata chunk(BlockMetadata group, ColumnDescriptor column) {
        return Iterables.find(group.columns(), chunk -> chunk.getPath().equals(ColumnPath.get(column.getPath())));
    }

    /**
     * Searches every page of the selection's part whose statistics allow one of the keys. The result is empty if a page
     * cannot be searched after all, as when it holds a null. The caller must then decode the column.
     */
    public Optional<KeyHits> find(KeyTable keys, RowSelection rows, Parallel parallel) {
        Parallel requests = parallel.atMost(MAX_REQUESTS);
        List<Run> runs = file.guard(() -> planRuns(keys, rows, requests.width()));
        try (Reservation memory = context.reserve(PageSearch.class)) {
            memory.setBytes((long) BYTES_PER_THREAD * Math.min(runs.size(), requests.width()));
            List<Optional<KeyHits>> hits = requests.map(runs, run -> file.guard(() -> search(run, keys)));
            KeyHits all = new KeyHits();
            hits.forEach(some -> some.ifPresent(all::addAll));
            return hits.contains(Optional.empty()) ? Optional.empty() : Optional.of(all);
        }
    }

    private List<Run> planRuns(KeyTable keys, RowSelection rows, int requests) throws IOException {
        List<Run> runs = new ArrayList<>();
        RowGroupPruner pruner = new RowGroupPruner(
                file,
                file.dataSource(options),
                options,
                List.of(new PrimitiveField(VARCHAR, column.getMaxDefinitionLevel() == 0, column, 0)),
                Map.of(column, keys.domain()));
        int start = rows.partStart(file.footer(), rows.part().index());
        int end = rows.partStart(file.footer(), rows.part().index() + 1);
        for (BlockMetadata group : file.footer().rowGroups()) {
            pruner.plan(group, start, end, rows.only()).ifPresent(plan -> addRuns(group, plan, requests, runs));
        }
        return runs;
    }

    private void addRuns(BlockMetadata group, RowGroupPruner.Plan plan, int requests, List<Run> runs) {
        ColumnChunkMetadata chunk = chunk(group, column);
        OffsetIndex offsets = plan.group().columnIndexStore().orElseThrow().getOffsetIndex(chunk.getPath());
        int pagesPerRun =
                ceilDiv(offsets.getPageCount() * file.footer().rowGroups().size(), requests);
        Run run = null;
        for (int page = 0; page < offsets.getPageCount(); page++) {
            long firstRow = offsets.getFirstRowIndex(page);
            long lastRow = offsets.getLastRowIndex(page, group.rowCount());
            if (!plan.ranges().stream().allMatch(ranges -> ranges.isOverlapping(firstRow, lastRow))) {
                run = null;
                continue;
            }
            if (run == null
                    || run.pages().size() == pagesPerRun
                    || run.end() - run.start() + offsets.getCompressedPageSize(page) > MAX_REQUEST_BYTES) {
                run = new Run(group, chunk, offsets, new ArrayList<>());
                runs.add(run);
            }
            run.pages().add(page);
        }
    }

    private Optional<KeyHits> search(Run run, KeyTable keys) throws IOException {
        KeyHits hits = new KeyHits();
        try (PrefetchedBytes bytes = file.openAgain()) {
            bytes.fetch(run.start(), toIntExact(run.end() - run.start()));
            ColumnPages pages = new ColumnPages(file, bytes, run.chunk(), run.offsets(), options);
            for (int page : run.pages()) {
                long first = run.offsets().getFirstRowIndex(page);
                long rowCount = run.offsets().getLastRowIndex(page, run.group().rowCount()) - first + 1;
                int firstRow = toIntExact(run.group().fileRowCountOffset() + first);
                Optional<Slice> values = pages.plainValues(column, page);
                // A null takes no bytes, so in a page with fewer values than rows, the values' row numbers are unknown.
                if (values.isEmpty() || search(values.get(), firstRow, keys, hits) != rowCount) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(hits);
    }

    /**
     * Searches one page's values, each of which is a four-byte length and its bytes, and returns how many there are.
     */
    private static int search(Slice values, int firstRow, KeyTable keys, KeyHits hits) {
        int row = firstRow;
        for (int offset = 0; offset < values.length(); row++) {
            int length = values.getInt(offset);
            offset += Integer.BYTES;
            checkFormat(length >= 0 && length <= values.length() - offset, "a value runs past its page");
            hits.add(row, keys.find(values, offset, length));
            offset += length;
        }
        return row - firstRow;
    }
}
