/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static java.util.function.Predicate.not;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slices;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyHits;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.lookup.RowLocator;
import io.hudinative.reader.lookup.WantedValues;
import io.hudinative.reader.merge.LogRows;
import io.hudinative.reader.merge.PartialMerge;
import io.hudinative.reader.merge.ResolvedSlice;
import io.hudinative.reader.merge.ResolvedSlices;
import io.hudinative.reader.merge.SliceResolver;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.hudinative.reader.parquet.StoredRows;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows of a file slice, which is a Parquet base file plus the logs of updates and deletes written since.
 *
 * <p>The merge has two steps. First, {@link SliceResolver} works out which base rows the logs replace or delete, and
 * which log records are current. That result does not depend on the query, so it is cached. Then the current log
 * records are returned, followed by an ordinary Parquet scan that skips the dead base rows.
 *
 * <p>A request that names record keys reads only the rows that a {@link RowLocator} finds for them.
 */
public final class SliceReader {
    public static final String FILES_SEARCHED = "filesSearchedForValues";

    // Other splits run beside a join's search, so more threads would only mean more requests.
    private static final int JOIN_SEARCH_THREADS = 2;
    // Merging a slice of up to this size takes less time than handing the merge to another thread.
    private static final int QUICKLY_MERGED_BYTES = 1 << 20;

    private final ReadContext context;
    private final SliceRequest request;
    private final List<ColumnReference> columns;
    private final Optional<KeyTable> keys;
    private final Reservation memory;
    private Optional<BaseFileReader> base = Optional.empty();
    private Optional<SliceLogs> logs = Optional.empty();

    private SliceReader(ReadContext context, SliceRequest request, List<ColumnReference> columns) {
        this.context = context;
        this.request = request;
        this.memory = context.reserve(SliceReader.class);
        this.columns = columns;
        this.keys = request.keys()
                .filter(_ -> context.definition().keys().stored())
                .map(texts -> KeyTable.of(Lists.transform(texts, Slices::utf8Slice)));
    }

    /** Opens the slice lazily: no file is read until the first page is requested. */
    public static PageStream open(ReadContext context, SliceRequest request) {
        if (request.predicate().isNone() || request.keys().equals(Optional.of(List.of()))) {
            return PageStream.EMPTY;
        }
        List<ColumnReference> stored = request.columns().stream().distinct().toList();
        SliceReader reader = new SliceReader(context, request, stored);
        PageStream pages = PageStream.lazy(reader::read).onClose(reader::close);
        if (stored.equals(request.columns())) {
            return pages;
        }
        return pages.withConstants(
                request.columns().stream().mapToInt(stored::indexOf).toArray(),
                Collections.nCopies(request.columns().size(), Optional.empty()));
    }

    /**
     * The size of a slice before it is merged.
     *
     * @param count the number of base rows and log entries, which is an upper bound of the number of merged rows
     * @param anyPartial whether any log block holds only some of the table's columns
     */
    public record Versions(long count, boolean anyPartial) {}

    public static Versions countVersions(ReadContext context, FileSlice slice) {
        try (SliceLogs logs = SliceLogs.open(context, slice, SliceLogs.Access.FEW_RECORDS);
                BaseFileReader base = slice.base().isEmpty() ? null : new BaseFileReader(context, slice, 0)) {
            return new Versions(
                    LogSource.count(logs.blocks()) + (base == null ? 0 : base.rowCount()),
                    logs.blocks().stream().anyMatch(block -> block.block().partial()));
        }
    }

    /** Merges a slice and maps its keys, as its second lookup would, so that its first one is quick. */
    public static void prepareLookups(ReadContext context, FileSlice slice) {
        RowLocator.askedBefore(context, slice, SlicePart.WHOLE);
        open(
                        context,
                        new SliceRequest(
                                slice,
                                SlicePart.WHOLE,
                                List.of(),
                                TupleDomain.all(),
                                Optional.of(List.of("")),
                                Optional.empty()))
                .forEach(_ -> {});
    }

    /** Returns whether the slice's first page would have to wait for a merge that is neither small nor cached. */
    public static boolean needsMerge(ReadContext context, FileSlice slice) {
        return !slice.logs().isEmpty() && !isSmall(slice) && !new ResolvedSlices(context, slice).inMemory();
    }

    /** Whether reading the slice takes next to no CPU or memory, so that it is all waiting for storage. */
    public static boolean isSmall(FileSlice slice) {
        return slice.totalBytes() <= QUICKLY_MERGED_BYTES;
    }

    private PageStream read() {
        FileSlice slice = request.slice();
        memory.setBytes(keyBytes());
        long smallFileBytes =
                context.options().parquet().getSmallFileThreshold().toBytes();
        int wholeFileBytes = keys.isPresent() ? 0 : Ints.saturatedCast(smallFileBytes);
        base = slice.base().map(_ -> new BaseFileReader(context, slice, wholeFileBytes));
        if (!slice.logs().isEmpty()) {
            checkMergeable();
        }
        if (keys.isPresent() && !RowLocator.askedBefore(context, slice, request.part())) {
            return readFirstLookup(keys.get());
        }
        Optional<Function<StoredRows, RoaringBitmap>> candidates = keys.map(WantedValues::of)
                .map(wanted -> file -> RowLocator.ofRecordKeys(context, file).candidates(wanted));
        Supplier<Optional<RoaringBitmap>> baseRows = () -> candidates.flatMap(base::map);
        if (slice.logs().isEmpty()) {
            return scanBase(baseRows.get(), new RoaringBitmap());
        }
        ResolvedSlice resolved = resolve();
        return merge(
                resolved,
                candidates.map(locate ->
                        block -> locate.apply(logs.orElseThrow().blocks().get(block))),
                baseRows);
    }

    private long keyBytes() {
        return keys.map(KeyTable::retainedBytes).orElse(0L);
    }

    private void checkMergeable() {
        MergeRules rules = context.definition().merge();
        rules.unsupported().ifPresent(feature -> {
            throw context.unsupported(feature
                    + ", so its logs cannot be merged. The session property read_optimized reads it without them");
        });
        rules.payloadClass()
                .ifPresent(name -> context.payloads().load(name, context.table().location()));
    }

    /**
     * Serves the first lookup in a slice. Most slices of a large table are asked only once, so this builds no key map
     * and merges only the wanted keys.
     */
    private PageStream readFirstLookup(KeyTable wanted) {
        if (request.slice().logs().isEmpty()) {
            KeyHits hits = RowLocator.ofRecordKeys(context, base.orElseThrow())
                    .find(wanted, RowSelection.ALL, context.table().parallel());
            return scanBase(Optional.of(hits.rows()), new RoaringBitmap());
        }
        // From table version 8 on, logs are written once and can have positions, so their headers may be all we need.
        SliceLogs.Access access = base.isPresent() && !context.definition().appendableLogs()
                ? SliceLogs.Access.FEW_RECORDS
                : SliceLogs.Access.ALL_RECORDS;
        logs = Optional.of(SliceLogs.open(context, request.slice(), access));
        PartialMerge found = PartialMerge.ofKeys(context, logs.get(), base, wanted);
        if (found.records().stream().allMatch(RoaringBitmap::isEmpty)) {
            return scanBase(found.baseRows().only(), new RoaringBitmap());
        }
        ResolvedSlice resolved = SliceResolver.resolveKeys(context, logs.get(), base, found);
        return merge(resolved, Optional.of(found.records()::get), found.baseRows()::only);
    }

    private PageStream merge(
            ResolvedSlice resolved,
            Optional<IntFunction<RoaringBitmap>> records,
            Supplier<Optional<RoaringBitmap>> baseRows) {
        // The split accounts for the result, as it holds on to it even if the cache evicts it or never admitted it.
        memory.setBytes(keyBytes() + resolved.retainedBytes());
        List<Supplier<PageStream>> parts = new ArrayList<>();
        if (request.part().first()) {
            // The logs are read first, so that their buffers are released before the base file is read.
            LogRows rows = new LogRows(context, request.slice(), logs.orElseThrow(), base, resolved, columns);
            parts.add(() -> rows.read(records));
        }
        parts.add(() -> {
            logs.ifPresent(SliceLogs::close);
            return scanBase(baseRows.get(), resolved.dead());
        });
        return PageStream.concat(parts);
    }

    private ResolvedSlice resolve() {
        FileSlice slice = request.slice();
        ResolvedSlices results = new ResolvedSlices(context, slice);
        Optional<ResolvedSlice> cached = results.cached();
        if (cached.isPresent()) {
            SliceLogs.Access access = keys.isEmpty() ? SliceLogs.Access.ALL_RECORDS : SliceLogs.Access.FEW_RECORDS;
            logs = Optional.of(new SliceLogs(context, slice, cached.get().logs(), access));
            return cached.get();
        }
        SliceLogs opened = SliceLogs.open(context, slice, SliceLogs.Access.ALL_RECORDS);
        logs = Optional.of(opened);
        // Decoding the query's columns together with the merge's saves a second pass over the log records.
        List<ColumnReference> alsoNeeded =
                request.part().first() && keys.isEmpty() ? RowPlace.dataColumns(columns) : List.of();
        // The slice's other splits wait for this result, so the merge can use one thread for each of them.
        return results.load(earlier -> SliceResolver.open(context, opened, base, earlier)
                .resolve(alsoNeeded, request.part().count()));
    }

    private PageStream scanBase(Optional<RoaringBitmap> rows, RoaringBitmap dead) {
        if (base.isEmpty()) {
            return PageStream.EMPTY;
        }
        TupleDomain<ColumnReference> predicate = rows.isPresent() ? TupleDomain.all() : request.predicate();
        RowSelection selection = new RowSelection(request.part(), rows, dead);
        return request.search()
                .filter(search -> columns.contains(search.column()))
                .flatMap(search -> {
                    try (Reservation values = context.reserve(WantedValues.class)) {
                        values.setBytes(WantedValues.bytesFor(search.column(), predicate));
                        return scanListedValues(base.get(), search, predicate, selection);
                    }
                })
                .orElseGet(() -> base.get().scan(columns, predicate, selection));
    }

    /**
     * Reads only the base rows that have one of the values that a join's filter lists. The result is empty if an
     * ordinary scan is just as good, for example because the filter has not reached this worker yet.
     */
    private Optional<PageStream> scanListedValues(
            BaseFileReader file, ValueSearch search, TupleDomain<ColumnReference> predicate, RowSelection rows) {
        ColumnReference column = search.column();
        WantedValues values = WantedValues.listedFor(column, predicate).orElse(null);
        boolean mapped =
                values != null && search.mapped() && RowLocator.askedBefore(context, request.slice(), rows.part());
        if (values == null
                || (!mapped
                        && (values.texts().isEmpty() || file.pageSearch(column).isEmpty()))) {
            return Optional.empty();
        }
        context.table().counters().add(FILES_SEARCHED, 1);
        RowLocator locator = RowLocator.ofColumn(context, file, column);
        TupleDomain<ColumnReference> rest = predicate.filter((other, _) -> !other.equals(column));

        if (mapped) {
            return Optional.of(file.scan(columns, rest, rows.among(locator.candidates(values))));
        }
        KeyTable texts = values.texts().orElseThrow();
        KeyHits hits = locator.find(texts, rows, context.table().parallel().atMost(JOIN_SEARCH_THREADS));
        // The search has already seen the value of each row that it found, so that column is not read again.
        List<ColumnReference> others =
                columns.stream().filter(not(column::equals)).toList();
        int[] channels = columns.stream().mapToInt(others::indexOf).toArray();
        return Optional.of(file.scan(RowPlace.withNumber(others), rest, rows.among(hits.rows()))
                .map(page -> new LazyPage(
                        page.getPositionCount(),
                        channels.length,
                        channel ->
                                channels[channel] < 0 ? hits.keysOf(page, texts) : page.getBlock(channels[channel]))));
    }

    private void close() {
        try (memory) {
            logs.ifPresent(SliceLogs::close);
        } finally {
            base.ifPresent(BaseFileReader::close);
        }
    }
}
