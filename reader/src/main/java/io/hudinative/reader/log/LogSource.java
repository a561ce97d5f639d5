/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import static io.airlift.slice.SizeOf.sizeOf;

import com.google.common.base.Suppliers;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.parquet.RowSelection;
import io.hudinative.reader.parquet.StoredRows;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.predicate.TupleDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads one log block as rows of the table's columns. A log block holds the records or the deletes that a commit wrote to a file
 * group. Columns that have been decoded whole are kept for this read, and cached for later queries.
 */
public abstract sealed class LogSource implements StoredRows permits AvroSource, DeleteSource, ParquetSource {
    /** A column of a delete block that is true for deletes without a comparable ordering value, which always win. */
    public static final ColumnReference PLAIN_DELETE =
            ColumnReference.of(HudiField.of("$plain_delete", HudiType.of(HudiType.Kind.BOOLEAN)));

    /** A column of a delete block that is true for deletes whose ordering time may have been cut to milliseconds. */
    public static final ColumnReference ROUNDED_DELETE =
            ColumnReference.of(HudiField.of("$rounded_delete", HudiType.of(HudiType.Kind.BOOLEAN)));

    static final int PAGE_ROWS = 8192;

    private static final CacheType<ColumnKey, Block> COLUMNS = new CacheType<>(
            "logColumns", (key, values) -> 500 + key.block().retainedBytes() + values.getRetainedSizeInBytes());
    private static final CacheType<FileIdentity.Part, Integer> COUNTS =
            new CacheType<>("logRecordCounts", (block, _) -> block.retainedBytes());

    final Origin origin;
    private final Map<ColumnReference, Block> decoded = new HashMap<>();
    private int count = -1;
    private int[] positions;

    record Origin(ReadContext context, SliceLogs logs, String partition, OpenLogFile file, LogBlock block) {}

    /**
     * @param written the column as it was named when the block was written, which tells it from a dropped column of the
     *     same name
     * @param ordering the table's ordering fields if this is a delete block, whose ordering values do not name their
     *     fields
     */
    private record ColumnKey(
            FileIdentity.Part block, ColumnReference column, HudiField written, List<ColumnReference> ordering) {}

    LogSource(Origin origin) {
        this.origin = origin;
    }

    abstract int readCount();

    /** Returns how many bytes of the file {@link #decode} buffers without reporting them to Trino itself. */
    abstract long bufferBytes();

    /** Decodes the given records, or all of them, from the file, bypassing the cache. */
    abstract PageStream decode(List<ColumnReference> columns, Optional<RoaringBitmap> records, int pageRows);

    /** Returns whether the block stores the column. A partial block stores only the columns that were updated. */
    public abstract boolean has(ColumnReference column);

    public LogBlock block() {
        return origin.block();
    }

    public boolean deletes() {
        return block().type() == LogBlock.Type.DELETE;
    }

    public FileIdentity identity() {
        return origin.context().table().identify(origin.file().file());
    }

    @Override
    public FileIdentity.Part part() {
        return identity().at(block().contentOffset());
    }

    @Override
    public InstantTime instant() {
        return block().instant();
    }

    @Override
    public int rowCount() {
        if (count < 0) {
            count = origin.context().table().cache(COUNTS).get(part(), () -> {
                try (Reservation memory = origin.context().reserve(LogSource.class)) {
                    memory.setBytes(bufferBytes());
                    return parse(this::readCount);
                }
            });
        }
        return count;
    }

    /**
     * Returns the row of the base file that each entry updates or deletes, in ascending order. Hudi can record these in
     * the block's header. The array is empty unless the header has a valid row of this base file for every entry.
     */
    public int[] positions(StoredRows base) {
        if (positions != null) {
            return positions;
        }
        int[] rows = block().positions()
                .flatMap(recorded -> recorded.decode(base.instant(), rowCount(), base.rowCount()))
                .orElse(new int[0]);
        if (origin.logs().fitsMemory()) {
            positions = rows;
            origin.logs().hold(sizeOf(rows));
        }
        return rows;
    }

    /**
     * Returns whether the header has {@link #positions} for this base file. Unlike {@link #hasPositions}, this reads
     * nothing of the base file, so the positions may still prove invalid.
     */
    public boolean claimsPositions(StoredRows base) {
        return block().positions()
                .filter(recorded -> recorded.baseInstant().equals(base.instant()))
                .isPresent();
    }

    /** Returns whether each of the block's entries names a valid row of the base file. */
    public boolean hasPositions(StoredRows base) {
        return positions(base).length == rowCount();
    }

    /** Returns the entries whose {@link #positions} are among the given rows of the base file. */
    public RoaringBitmap recordsAt(StoredRows base, RoaringBitmap rows) {
        int[] sorted = positions(base);
        return RoaringBitmap.bitmapOf(rows.stream()
                .map(row -> Arrays.binarySearch(sorted, row))
                .filter(record -> record >= 0)
                .toArray());
    }

    public static long count(List<LogSource> blocks) {
        return blocks.stream().mapToLong(LogSource::rowCount).sum();
    }

    /**
     * Decodes those of the columns that are not yet in memory, in one pass, and caches them. This does nothing if the
     * slice's logs exceed the merge budget, as they are then streamed.
     */
    public void load(List<ColumnReference> columns) {
        if (!origin.logs().fitsMemory()) {
            return;
        }
        List<ColumnReference> missing =
                columns.stream().distinct().filter(column -> !isDecoded(column)).toList();
        if (missing.isEmpty()) {
            return;
        }
        // A compressed block can decode to many times its size, so the budget is checked after every page.
        Optional<Page> page;
        try (Reservation memory = origin.context().reserve(LogSource.class)) {
            page = parse(() -> decode(missing, Optional.empty(), Math.max(1, rowCount()))
                    .collect(Blocks.types(missing), bytes -> {
                        memory.setBytes(bytes);
                        return origin.logs().admits(bytes);
                    }));
        }
        for (int channel = 0; page.isPresent() && channel < missing.size(); channel++) {
            Block values = TextDictionary.encodeIfFew(page.get().getBlock(channel));
            keep(missing.get(channel), values);
            origin.context().mergeCache(COLUMNS).put(key(missing.get(channel)), values);
        }
    }

    private boolean isDecoded(ColumnReference column) {
        if (!decoded.containsKey(column)) {
            origin.context().mergeCache(COLUMNS).getIfPresent(key(column)).ifPresent(cached -> keep(column, cached));
        }
        return decoded.containsKey(column);
    }

    private void keep(ColumnReference column, Block values) {
        decoded.put(column, values);
        origin.logs().hold(values.getRetainedSizeInBytes());
    }

    private ColumnKey key(ColumnReference column) {
        return new ColumnKey(
                part(),
                column,
                origin.context().definition().history().asWritten(column.root(), block().instant()),
                deletes() ? origin.context().definition().merge().orderingFields() : List.of());
    }

    /** Reads every record: as one page if the logs fit in memory, and otherwise as a stream. */
    public PageStream readAll(List<ColumnReference> columns) {
        load(columns);
        return origin.logs().fitsMemory() && columns.stream().allMatch(this::isDecoded)
                ? PageStream.of(page(columns))
                : stream(columns, Optional.empty());
    }

    /** Reads the given records in order: from memory if the columns have been decoded, and otherwise from the file. */
    public PageStream read(List<ColumnReference> columns, RoaringBitmap records) {
        if (!columns.stream().allMatch(this::isDecoded)) {
            return stream(columns, Optional.of(records));
        }
        Page all = page(columns);
        BatchIterator batches = records.getBatchIterator();
        int size = Math.min(PAGE_ROWS, records.getCardinality());
        return () -> {
            int[] positions = new int[size];
            int taken = batches.hasNext() ? batches.nextBatch(positions) : 0;
            if (taken == 0) {
                return null;
            }
            boolean run = positions[taken - 1] - positions[0] == taken - 1;
            return new LazyPage(
                    taken,
                    columns.size(),
                    channel -> run
                            ? all.getBlock(channel).getRegion(positions[0], taken)
                            : copy(all.getBlock(channel), positions, taken));
        };
    }

    private static Block copy(Block values, int[] positions, int count) {
        return values instanceof DictionaryBlock
                ? Blocks.select(values, positions, 0, count)
                : values.copyPositions(positions, 0, count);
    }

    @Override
    public PageStream scan(List<ColumnReference> columns, TupleDomain<ColumnReference> predicate, RowSelection rows) {
        RoaringBitmap records = rows.only().orElseGet(() -> RoaringBitmap.bitmapOfRange(0, rowCount()));
        if (records.isEmpty()) {
            return PageStream.EMPTY;
        }
        Supplier<int[]> numbers = Suppliers.memoize(records::toArray);
        return RowPlace.addTo(read(RowPlace.dataColumns(columns), records), columns, (_, row) -> numbers.get()[row]);
    }

    private Page page(List<ColumnReference> columns) {
        return new Page(rowCount(), columns.stream().map(decoded::get).toArray(Block[]::new));
    }

    private PageStream stream(List<ColumnReference> columns, Optional<RoaringBitmap> records) {
        Reservation memory = origin.context().reserve(LogSource.class);
        return PageStream.lazy(() -> {
                    memory.setBytes(bufferBytes());
                    PageStream pages = parse(() -> decode(columns, records, PAGE_ROWS));
                    return PageStream.of(() -> parse(pages::next), pages::close);
                })
                .map(page -> {
                    memory.setBytes(bufferBytes() + page.getRetainedSizeInBytes());
                    return page;
                })
                .onClose(memory::close);
    }

    /** Runs a parser, and reports malformed data as damage to this block's log file. */
    public <T> T parse(Supplier<T> parser) {
        return origin.context().table().parse(origin.file().file().path(), parser);
    }

    ColumnBinder binder(HudiType stored, LegacyCalendar calendar) {
        return new ColumnBinder(origin.context().definition(), origin.partition(), block().instant(), stored, calendar);
    }

    FileBytes content() {
        return origin.file().content(block());
    }

    void release() {
        decoded.clear();
        positions = null;
    }
}
