/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import static java.util.stream.Collectors.groupingBy;

import io.hudinative.format.Cancellation;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.Totals;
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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Computes a pushed-down aggregation, or a ranking ({@code ORDER BY} with {@code LIMIT}), from slices.
 *
 * <p>Slices are read in growing waves, the most promising first, until their statistics show that no remaining slice
 * can change the result. The result for each slice is cached as its summary.
 *
 * @param filter the filter that the source enforces, which is part of each summary's cache key
 */
public record SummaryReader(
        SliceSource source,
        TupleDomain<ColumnReference> filter,
        SliceSummaries summaries,
        Parallel parallel,
        Counters counters,
        Reservation memory) {
    public static final String SLICES_SUMMARIZED = "slicesSummarized";

    private static final int LARGEST_WAVE = 256;

    private record Summary(Folder folder, Aggregation stored, Page rows) {}

    /** @param known the aggregation's result over the slices that planning has already answered */
    public Page aggregate(Aggregation aggregation, Page known, List<BoundedSlice> slices) {
        if (slices.isEmpty()) {
            return known;
        }
        Totals totals = new Totals(aggregation);
        totals.addResult(known);
        List<BoundedSlice> left = new ArrayList<>(slices);
        int size = aggregation.hasCount() ? LARGEST_WAVE : 1;
        for (int wave = 0; !left.isEmpty(); wave++) {
            if (!aggregation.hasCount()) {
                putPromisingFirst(left, aggregation, wave);
            }
            parallel.map(take(left, size), slice -> summarize(aggregation, slice))
                    .forEach(summary -> totals.addSummary(summary.folder(), summary.stored(), summary.rows()));
            memory.setBytes(totals.retainedBytes());
            left.removeIf(slice -> !totals.couldChangeBy(slice));
            size = Math.min(LARGEST_WAVE, 2 * size);
        }
        return totals.result();
    }

    /**
     * Moves the slices that are most likely to settle the result to the front. Each wave sorts by the bounds of the
     * next {@code min} or {@code max} in turn. Without aggregates, as for {@code DISTINCT}, one slice of each partition
     * goes first.
     */
    private static void putPromisingFirst(List<BoundedSlice> slices, Aggregation aggregation, int wave) {
        if (!aggregation.aggregates().isEmpty()) {
            int aggregate = wave % aggregation.aggregates().size();
            slices.sort(BoundedSlice.byBound(
                    aggregate, aggregation.aggregates().get(aggregate).order()));
            return;
        }
        Set<String> seen = new HashSet<>();
        Map<Boolean, List<BoundedSlice>> byFirst = slices.stream()
                .collect(Collectors.partitioningBy(
                        slice -> seen.add(slice.slice().partition())));
        slices.clear();
        slices.addAll(byFirst.get(true));
        slices.addAll(byFirst.get(false));
    }

    private Summary summarize(Aggregation aggregation, BoundedSlice slice) {
        Folder folder = Folder.of(slice.constants());
        Aggregation stored = aggregation.perSlice(folder.columns());
        Page rows = summaries.load(SliceSummaries.Subject.of(stored, folder.remainderOf(filter)), slice.slice(), () -> {
            counters.add(SLICES_SUMMARIZED, 1);
            Totals totals = new Totals(stored);
            source.open(slice, stored.inputs(), TupleDomain.all()).forEach(page -> totals.addRows(page.getPage()));
            return totals.result();
        });
        return new Summary(folder, stored, rows);
    }

    /**
     * Returns the best rows of the slices, in no particular order. Only the slices that hold such rows have more than
     * their sort keys read.
     *
     * @param slices sorted by the bound of the first sort key, the most promising first
     */
    public List<Page> rank(Ranking ranking, List<BoundedSlice> slices, List<ColumnReference> columns) {
        FirstRows first = new FirstRows(ranking);
        int next = 0;
        for (int size = 1; next < slices.size(); size = Math.min(LARGEST_WAVE, 2 * size)) {
            List<BoundedSlice> wave = slices.subList(next, slices.size()).stream()
                    .limit(size)
                    .takeWhile(slice -> slice.bounds().getFirst().stream().allMatch(first::admits))
                    .toList();
            if (wave.isEmpty()) {
                break;
            }
            for (Page keys : parallel.map(wave, slice -> firstKeys(ranking, slice))) {
                first.add(keys, next++);
            }
        }
        List<List<FirstRows.Row>> bySlice = List.copyOf(first.inOrder().stream()
                .collect(groupingBy(FirstRows.Row::source))
                .values());
        List<Page> pages = parallel.map(
                bySlice,
                rows -> readBestRows(ranking, slices.get(rows.getFirst().source()), rows, columns));
        memory.setBytes(pages.stream().mapToLong(Page::getRetainedSizeInBytes).sum());
        return pages;
    }

    private Page firstKeys(Ranking ranking, BoundedSlice slice) {
        Folder folder = Folder.of(slice.constants());
        return summaries.load(
                SliceSummaries.Subject.of(ranking, folder.remainderOf(filter), folder), slice.slice(), () -> {
                    counters.add(SLICES_SUMMARIZED, 1);
                    return FirstRows.of(ranking, source.open(slice, ranking.columns(), TupleDomain.all()));
                });
    }

    /**
     * Reads the wanted columns of a slice's best rows.
     *
     * @param wanted the sort keys of those rows, in order
     */
    private Page readBestRows(
            Ranking ranking, BoundedSlice slice, List<FirstRows.Row> wanted, List<ColumnReference> columns) {
        List<ColumnReference> all = Stream.concat(columns.stream(), ranking.columns().stream())
                .distinct()
                .toList();
        int[] keyChannels = ranking.columns().stream().mapToInt(all::indexOf).toArray();
        FirstRows order = new FirstRows(ranking);
        FirstRows.Row last = wanted.getLast();
        long ties = wanted.stream()
                .filter(row -> order.compare(row.keys(), row.position(), last) == 0)
                .count();
        PageBuilder rows = new PageBuilder(wanted.size(), Blocks.types(columns));
        try (PageStream pages = source.open(slice, all, upTo(ranking.keys().getFirst(), last))) {
            for (SourcePage page = pages.next();
                    page != null;
                    page = rows.getPositionCount() < wanted.size() ? pages.next() : null) {
                Cancellation.check();
                Page keys = page.getColumns(keyChannels);
                for (int position = 0; position < keys.getPositionCount(); position++) {
                    int comparison = order.compare(keys, position, last);
                    if (comparison < 0 || (comparison == 0 && ties-- > 0)) {
                        rows.declarePosition();
                        for (int channel = 0; channel < columns.size(); channel++) {
                            Blocks.append(page.getBlock(channel), position, rows.getBlockBuilder(channel));
                        }
                    }
                }
            }
        }
        return rows.build();
    }

    /**
     * Returns a predicate for the rows that sort no later than the last one. A floating-point key gets none, because a
     * range cannot include NaN.
     */
    private static TupleDomain<ColumnReference> upTo(Ranking.Key key, FirstRows.Row last) {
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

    private static List<BoundedSlice> take(List<BoundedSlice> slices, int count) {
        List<BoundedSlice> first = slices.subList(0, Math.min(count, slices.size()));
        List<BoundedSlice> taken = List.copyOf(first);
        first.clear();
        return taken;
    }
}
