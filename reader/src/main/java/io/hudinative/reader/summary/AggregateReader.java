/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import static java.lang.Math.ceilDiv;

import com.google.common.collect.Streams;
import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.metadata.summary.Totals;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Computes a pushed-down aggregation from slices, and keeps each slice's result as its summary. For extremes, slices
 * are read in growing waves, the most promising first, until statistics show that no remaining slice can change the
 * result.
 */
public final class AggregateReader implements PageStream {
    private static final int LARGEST_WAVE = 256;
    // If there are fewer slices than threads, a large base file is read in parts of this size, as a scan would.
    private static final int PART_BYTES = 32 << 20;

    private final SummaryContext context;
    private final Aggregation aggregation;
    private final Totals totals;
    private final Function<Page, Page> finish;
    private final List<BoundedSlice> left;
    private final Reservation memory;
    private int waves;
    private boolean finished;

    /**
     * @param known the partial result over the slices that planning has already answered
     * @param columns the wanted ones of the aggregation's outputs
     */
    public AggregateReader(
            SummaryContext context,
            Aggregation aggregation,
            Page known,
            List<BoundedSlice> slices,
            List<ColumnReference> columns) {
        this.context = context;
        this.aggregation = aggregation.partial();
        this.totals = new Totals(this.aggregation);
        this.finish = result -> new Page(
                result.getPositionCount(),
                columns.stream()
                        .map(column -> aggregation.finish(column, result))
                        .toArray(Block[]::new));
        this.left = new ArrayList<>(slices);
        this.memory = context.read().reserve(AggregateReader.class);
        totals.addResult(known);
    }

    @Override
    public SourcePage next() {
        SummaryContext.Turn turn = SummaryContext.Turn.begin();
        while (!left.isEmpty()) {
            readWave(turn);
            memory.setBytes(totals.retainedBytes());
            left.removeIf(slice -> !totals.couldChangeBy(slice));
            if (turn.isOver()) {
                return SourcePage.create(0);
            }
        }
        if (finished) {
            return null;
        }
        finished = true;
        return SourcePage.create(finish.apply(totals.result()));
    }

    private void readWave(SummaryContext.Turn turn) {
        int size = LARGEST_WAVE;
        if (!aggregation.needsEveryRow()) {
            putPromisingFirst();
            size = IntMath.saturatedPow(2, waves++);
        }
        List<BoundedSlice> wave = left.subList(0, Ints.min(size, LARGEST_WAVE, left.size()));
        List<BoundedSlice> unknown = new ArrayList<>();
        for (BoundedSlice slice : wave) {
            context.known(subject(slice), slice)
                    .ifPresentOrElse(summary -> add(slice, summary), () -> unknown.add(slice));
        }
        wave.clear();
        boolean inParts = unknown.size() < context.threads().width();
        List<Optional<Page>> summaries = context.threadsFor(unknown)
                .map(unknown, slice -> turn.isOver() ? Optional.empty() : Optional.of(summarize(slice, inParts)));
        Streams.forEachPair(
                unknown.stream(),
                summaries.stream(),
                (slice, summary) -> summary.ifPresentOrElse(page -> add(slice, page), () -> left.add(slice)));
    }

    /**
     * Moves the slices that are most likely to settle the result to the front. Each wave sorts by the bounds of the
     * next {@code min} or {@code max} in turn. Without aggregates, as for {@code DISTINCT}, one slice of each partition
     * goes first.
     */
    private void putPromisingFirst() {
        if (!aggregation.aggregates().isEmpty()) {
            int aggregate = waves % aggregation.aggregates().size();
            left.sort(BoundedSlice.byBound(
                    aggregate, aggregation.aggregates().get(aggregate).order()));
            return;
        }
        Set<String> seen = new HashSet<>();
        Map<Boolean, List<BoundedSlice>> byFirst = left.stream()
                .collect(Collectors.partitioningBy(
                        slice -> seen.add(slice.slice().partition())));
        left.clear();
        left.addAll(byFirst.get(true));
        left.addAll(byFirst.get(false));
    }

    private Aggregation stored(BoundedSlice slice) {
        return aggregation.perSlice(Folder.of(slice.constants()).columns());
    }

    private SliceSummaries.Subject subject(BoundedSlice slice) {
        return SliceSummaries.Subject.of(
                stored(slice), Folder.of(slice.constants()).remainderOf(context.filter()));
    }

    private void add(BoundedSlice slice, Page summary) {
        totals.addSummary(Folder.of(slice.constants()), stored(slice), summary);
    }

    private Page summarize(BoundedSlice slice, boolean inParts) {
        Aggregation stored = stored(slice);
        int count = inParts && !stored.inputs().isEmpty()
                ? Math.clamp(
                        ceilDiv(slice.slice().baseBytes(), PART_BYTES),
                        1,
                        context.threads().width())
                : 1;
        return context.summaries().load(subject(slice), slice.slice(), () -> {
            Totals whole = new Totals(stored);
            context.threads()
                    .map(
                            IntStream.range(0, count)
                                    .mapToObj(index -> new SlicePart(index, count))
                                    .toList(),
                            part -> {
                                Totals ofPart = new Totals(stored);
                                context.open(slice, part, stored.inputs())
                                        .forEach(page -> ofPart.addRows(page.getPage()));
                                return ofPart.result();
                            })
                    .forEach(whole::addResult);
            return whole.result();
        });
    }

    @Override
    public void close() {
        memory.close();
    }
}
