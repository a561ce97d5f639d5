/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.ceilDiv;
import static java.lang.Math.toIntExact;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.Parallel;
import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.type.HudiType;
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
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;

/** Finds keys in the bytes of a file's pages, without building their values. That takes plain pages that an index locates. */
final class KeySearch {
    static final int MAX_REQUESTS = 8;
    static final int MAX_REQUEST_BYTES = 4 << 20;
    // With its inflated pages, one at a time.
    private static final int BYTES_PER_THREAD = MAX_REQUEST_BYTES + (2 << 20);

    private final ParquetFile file;
    private final ColumnDescriptor column;
    private final KeyTable keys;
    private final ParquetReaderOptions options;
    // Requests overlap, but more pages at once than cores would all be half done when one has the hit.
    private final Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors());
    private final AtomicLong hitsWanted = new AtomicLong(Long.MAX_VALUE);
    private boolean lookup;

    /** Pages that lie side by side. */
    private record Run(BlockMetadata group, ColumnChunkMetadata chunk, OffsetIndex offsets, List<Integer> pages) {
        long start() {
            return offsets.getOffset(pages.getFirst());
        }

        long end() {
            return offsets.getOffset(pages.getLast()) + offsets.getCompressedPageSize(pages.getLast());
        }
    }

    private KeySearch(ParquetFile file, ColumnDescriptor column, KeyTable keys, ParquetReaderOptions options) {
        this.file = file;
        this.column = column;
        this.keys = keys;
        this.options = options;
    }

    /** Empty where the general scan is needed. */
    static Optional<KeySearch> create(ParquetFile file, String name, KeyTable keys, ParquetReaderOptions options) {
        ParquetFooter footer = file.footer();
        return footer.root()
                .child(name)
                .filter(column -> column.type().equals(HudiType.STRING)
                        && footer.pagesAddressable()
                        && options.isUseColumnIndex())
                .flatMap(ParquetColumn::descriptor)
                .filter(column -> footer.rowGroups().stream().allMatch(group -> plain(chunk(group, column))))
                .map(column -> new KeySearch(file, column, keys, options));
    }

    private static boolean plain(ColumnChunkMetadata chunk) {
        return chunk.getEncodingStats().getDataEncodings().equals(Set.of(Encoding.PLAIN));
    }

    static ColumnChunkMetadata chunk(BlockMetadata group, ColumnDescriptor column) {
        return Iterables.find(group.columns(), chunk -> chunk.getPath().equals(ColumnPath.get(column.getPath())));
    }

    /** Such a search tells the next file's lookup what to fetch. If keys are unique, it ends once it has a row for each. */
    KeySearch forLookup(boolean uniqueKeys) {
        lookup = true;
        hitsWanted.set(uniqueKeys ? keys.size() : Long.MAX_VALUE);
        return this;
    }

    /** It searches whole pages. Empty if one turns out to hold a null. */
    Optional<KeyHits> run(RowSelection candidates, Parallel parallel, Reservation memory) throws IOException {
        List<Run> runs = new ArrayList<>();
        RowGroupPruner pruner = new RowGroupPruner(
                file,
                file.dataSource(options),
                options,
                List.of(new PrimitiveField(VARCHAR, column.getMaxDefinitionLevel() == 0, column, 0)),
                Map.of(column, keys.domain()));
        int start = candidates.partStart(file.footer(), candidates.part().index());
        int end = candidates.partStart(file.footer(), candidates.part().index() + 1);
        for (BlockMetadata group : file.footer().rowGroups()) {
            pruner.plan(group, start, end, candidates.only())
                    .ifPresent(plan -> addRuns(group, plan, Math.min(MAX_REQUESTS, parallel.width()), runs));
        }
        if (lookup) {
            KeyColumnSpan.note(
                    file,
                    Lists.transform(file.footer().rowGroups(), group -> chunk(group, column)),
                    runs.stream().mapToLong(run -> run.end() - run.start()).sum());
        }
        memory.setBytes((long) BYTES_PER_THREAD
                * Math.min(runs.size(), parallel.atMost(MAX_REQUESTS).width()));
        List<Optional<KeyHits>> hits = parallel.atMost(MAX_REQUESTS).map(runs, run -> file.guard(() -> search(run)));
        KeyHits all = new KeyHits();
        hits.forEach(some -> some.ifPresent(all::addAll));
        return hits.contains(Optional.empty()) ? Optional.empty() : Optional.of(all);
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

    private Optional<KeyHits> search(Run run) throws IOException {
        if (hitsWanted.get() <= 0) {
            return Optional.of(new KeyHits());
        }
        try (PrefetchedBytes bytes = file.openAgain()) {
            bytes.fetch(run.start(), toIntExact(run.end() - run.start()));
            cores.acquireUninterruptibly();
            try {
                return search(
                        run,
                        new ColumnPages(file, bytes, run.chunk(), run.offsets(), ParquetCalls.maxPageBytes(options)));
            } finally {
                cores.release();
            }
        }
    }

    private Optional<KeyHits> search(Run run, ColumnPages pages) throws IOException {
        KeyHits hits = new KeyHits();
        for (int page : run.pages()) {
            if (hitsWanted.get() <= 0) {
                break;
            }
            long first = run.offsets().getFirstRowIndex(page);
            int rows =
                    toIntExact(run.offsets().getLastRowIndex(page, run.group().rowCount()) - first + 1);
            int known = hits.size();
            Optional<Slice> values = pages.plainValues(column, page);
            if (values.isEmpty()
                    || search(values.get(), toIntExact(run.group().fileRowCountOffset() + first), hits) != rows) {
                return Optional.empty();
            }
            hitsWanted.addAndGet(known - hits.size());
        }
        return Optional.of(hits);
    }

    /** Returns how many values there are. */
    private int search(Slice values, int firstRow, KeyHits hits) {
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
