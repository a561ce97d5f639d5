/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.hudinative.format.Cancellation;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.FirstRows;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Returns the best rows of some slices for an {@code ORDER BY} with a {@code LIMIT}, in no particular order.
 *
 * <p>It first reads only sort keys, from the most promising slice on, until statistics show that no remaining slice can
 * hold one of the rows. Then it reads the other columns of the rows that it found. The engine sorts and limits the rows
 * again, so more may be returned, and what does not fit in memory is simply scanned.
 */
public final class RankingReader implements PageStream {
    private static final int LARGEST_WAVE = 16;

    private final SummaryContext context;
    private final Ranking ranking;
    private final List<BoundedSlice> slices;
    private final List<ColumnReference> columns;
    private final FirstRows first;
    private final Reservation memory;
    // A wave holds this much of each of its slices, so all together take what one merge may.
    private final long maxSliceBytes;
    private int nextSlice;
    private PageStream rows;

    /** @param slices sorted by the bound of the first sort key, the most promising first */
    public RankingReader(
            SummaryContext context, Ranking ranking, List<BoundedSlice> slices, List<ColumnReference> columns) {
        this.context = context;
        this.ranking = ranking;
        this.slices = slices;
        this.columns = columns;
        this.first = new FirstRows(ranking);
        this.memory = context.read().reserve(RankingReader.class);
        this.maxSliceBytes = context.read().options().mergeMemoryBytes() / LARGEST_WAVE;
    }

    @Override
    public SourcePage next() {
        SummaryContext.Turn turn = SummaryContext.Turn.begin();
        while (rows == null) {
            List<BoundedSlice> wave = slices.subList(nextSlice, slices.size()).stream()
                    .limit(Math.min(LARGEST_WAVE, nextSlice + 1))
                    .takeWhile(slice -> slice.bounds().getFirst().stream().allMatch(first::admits))
                    .toList();
            if (wave.isEmpty()) {
                rows = bestRows();
            } else if (!addKeys(wave)) {
                rows = PageStream.concat(slices.stream()
                        .<Supplier<PageStream>>map(slice -> () -> scan(slice, columns, TupleDomain.all()))
                        .iterator());
            } else if (turn.isOver()) {
                return SourcePage.create(0);
            }
        }
        return rows.next();
    }

    /** Returns false if the sort keys do not fit in memory. */
    private boolean addKeys(List<BoundedSlice> wave) {
        List<Optional<Page>> keys = context.threadsFor(wave).map(wave, this::firstKeys);
        if (keys.contains(Optional.empty())) {
            return false;
        }
        reserve(keys);
        keys.forEach(page -> first.add(page.orElseThrow(), nextSlice++));
        return first.retainedBytes() <= maxSliceBytes;
    }

    private void reserve(List<Optional<Page>> pages) {
        memory.setBytes(first.retainedBytes()
                + pages.stream()
                        .flatMap(Optional::stream)
                        .mapToLong(Page::getRetainedSizeInBytes)
                        .sum());
    }

    private Optional<Page> firstKeys(BoundedSlice slice) {
        Folder folder = Folder.of(slice.constants());
        SliceSummaries.Subject subject =
                SliceSummaries.Subject.of(ranking, folder.remainderOf(context.filter()), folder);
        return context.known(subject, slice).or(() -> {
            Optional<Page> keys = readFirstKeys(slice);
            keys.ifPresent(page -> context.summaries().putIfSmall(subject, slice.slice(), page));
            return keys;
        });
    }

    private Optional<Page> readFirstKeys(BoundedSlice slice) {
        FirstRows best = new FirstRows(ranking);
        try (PageStream pages = context.open(slice, SlicePart.WHOLE, ranking.outputs());
                Reservation held = context.read().reserve(FirstRows.class)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                Cancellation.check();
                best.add(page.getPage(), 0);
                // The rows are copied once more at the end.
                held.setBytes(2 * best.retainedBytes());
                if (best.retainedBytes() > maxSliceBytes) {
                    return Optional.empty();
                }
            }
            return Optional.of(best.sorted());
        }
    }

    private PageStream bestRows() {
        List<List<FirstRows.Row>> bySlice = List.copyOf(first.inOrder().stream()
                .collect(groupingBy(FirstRows.Row::source))
                .values());
        return PageStream.concat(Lists.partition(bySlice, LARGEST_WAVE).stream()
                .<Supplier<PageStream>>map(wave -> () -> {
                    List<Optional<Page>> pages = context.threadsFor(Lists.transform(wave, this::sliceOf))
                            .map(wave, this::readRows);
                    reserve(pages);
                    return PageStream.concat(Streams.<List<FirstRows.Row>, Optional<Page>, Supplier<PageStream>>zip(
                                    wave.stream(),
                                    pages.stream(),
                                    (wanted, page) -> () -> page.map(PageStream::of)
                                            .orElseGet(() -> scan(sliceOf(wanted), columns, upTo(wanted.getLast()))))
                            .toList());
                })
                .iterator());
    }

    private BoundedSlice sliceOf(List<FirstRows.Row> wanted) {
        return slices.get(wanted.getFirst().source());
    }

    /**
     * Reads the columns of a slice's best rows, or returns empty if they do not fit in memory.
     *
     * @param wanted the sort keys of those rows, in order
     */
    private Optional<Page> readRows(List<FirstRows.Row> wanted) {
        List<ColumnReference> all =
                Stream.concat(columns.stream(), ranking.outputs().stream()).toList();
        int[] keyChannels = IntStream.range(columns.size(), all.size()).toArray();
        FirstRows.Row last = wanted.getLast();
        long ties = wanted.stream()
                .filter(row -> first.compare(row.keys(), row.position(), last) == 0)
                .count();
        PageBuilder found = new PageBuilder(wanted.size(), Blocks.types(columns));
        try (PageStream pages = scan(sliceOf(wanted), all, upTo(last));
                Reservation held = context.read().reserve(PageBuilder.class)) {
            for (SourcePage page = pages.next();
                    page != null;
                    page = found.getPositionCount() < wanted.size() ? pages.next() : null) {
                Cancellation.check();
                Page keys = page.getColumns(keyChannels);
                for (int position = 0; position < keys.getPositionCount(); position++) {
                    int comparison = first.compare(keys, position, last);
                    if (comparison < 0 || (comparison == 0 && ties-- > 0)) {
                        found.declarePosition();
                        for (int channel = 0; channel < columns.size(); channel++) {
                            Blocks.append(page.getBlock(channel), position, found.getBlockBuilder(channel));
                        }
                        if (found.getSizeInBytes() > maxSliceBytes) {
                            return Optional.empty();
                        }
                    }
                }
                held.setBytes(found.getRetainedSizeInBytes());
            }
            return Optional.of(found.build());
        }
    }

    private PageStream scan(BoundedSlice slice, List<ColumnReference> wanted, TupleDomain<ColumnReference> hint) {
        return context.source().open(slice, SlicePart.WHOLE, wanted, hint);
    }

    /**
     * Returns a predicate for the rows that sort no later than the last one. A floating-point key gets none, because a
     * range cannot include NaN.
     */
    private TupleDomain<ColumnReference> upTo(FirstRows.Row last) {
        Ranking.Key key = ranking.keys().getFirst();
        Type type = TrinoTypes.of(key.column().type());
        Block values = last.keys().getBlock(0);
        if (values.isNull(last.position()) || key.column().type().kind().floating()) {
            return TupleDomain.all();
        }
        Range range = key.order().isAscending()
                ? Range.lessThanOrEqual(type, TypeUtils.readNativeValue(type, values, last.position()))
                : Range.greaterThanOrEqual(type, TypeUtils.readNativeValue(type, values, last.position()));
        return TupleDomain.withColumnDomains(Map.of(
                key.column(),
                Domain.create(ValueSet.ofRanges(range), key.order().isNullsFirst())));
    }

    @Override
    public void close() {
        try (memory) {
            if (rows != null) {
                rows.close();
            }
        }
    }
}
