/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.ValueOrder;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.fact.BackgroundChecks;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * Finds the file slices that can hold the first rows of an {@code ORDER BY} with a {@code LIMIT}. For the 10 latest
 * rows, a slice whose statistics prove 10 rows from March on rules out all slices that end in February. The other
 * slices come in batches, each with its most promising slices first.
 */
public final class RankingPlanner implements Iterator<List<BoundedSlice>> {
    private static final int BATCH_SLICES = 4096;

    private final Snapshot snapshot;
    private final ScanRequest request;

    private final Ranking.Key key;
    private final Ranking ranking;
    private final ValueOrder order;

    private final ScanPlanner planner;
    private final Threshold threshold;
    private final PlanningSummaries summaries;
    private final BackgroundChecks checks;
    private final List<BoundedSlice> candidates = new ArrayList<>();

    /**
     * @param request has a predicate on partition columns only, which the scan enforces
     * @param cached whether summaries are used
     */
    public RankingPlanner(
            Snapshot snapshot, ScanRequest request, Ranking ranking, PlanningTools tools, boolean cached) {
        this.snapshot = snapshot;
        this.request = request;

        this.key = ranking.keys().getFirst();
        this.ranking = ranking;
        this.order = key.valueOrder();

        this.planner = ScanPlanner.start(snapshot, request, tools);
        this.threshold = new Threshold(order, ranking.count());
        this.summaries = new PlanningSummaries(snapshot, request.predicate(), cached);
        this.checks = tools.facts().checks();
    }

    @Override
    public boolean hasNext() {
        return planner.hasNext();
    }

    /** Plans more partitions. The batch is empty while it is small and later partitions may still rule it out. */
    @Override
    public List<BoundedSlice> next() {
        PartitionFacts.of(snapshot, request, planner.nextPartitions())
                .forEach(
                        facts -> add(facts, planner.constants(facts.candidates().partition())));
        candidates.removeIf(slice -> slice.bounds().getFirst().stream().anyMatch(threshold::excludes));
        if (planner.hasNext() && candidates.size() < BATCH_SLICES) {
            return List.of();
        }
        candidates.sort(BoundedSlice.byBound(0, order));
        if (candidates.size() > PlanningSummaries.PROMISING_SLICES) {
            narrowBySummaries();
        }
        List<BoundedSlice> batch = List.copyOf(candidates);
        candidates.clear();
        snapshot.table().counters().add(ScanPlanner.SLICES_SELECTED, batch.size());
        return batch;
    }

    /**
     * Statistics prove no row of a slice with logs, as those may have deleted any. Its summary does, as that has
     * the sort keys of its best rows. These get a threshold of their own, so that no slice's rows are counted twice.
     */
    private void narrowBySummaries() {
        Threshold proven = new Threshold(order, ranking.count());
        List<BoundedSlice> unknown = new ArrayList<>();
        for (BoundedSlice slice : candidates.subList(0, PlanningSummaries.PROMISING_SLICES)) {
            if (slice.bounds().getFirst().stream().anyMatch(proven::excludes)) {
                break;
            }
            summaries
                    .known(ranking, Folder.of(slice.constants()), slice.slice())
                    .ifPresentOrElse(
                            keys -> IntStream.range(0, keys.getPositionCount())
                                    .mapToObj(keys.getBlock(0)::getSingleValueBlock)
                                    .takeWhile(value -> !proven.excludes(value))
                                    .forEach(value -> proven.add(value, 1)),
                            () -> unknown.add(slice));
        }
        summaries.request(checks, ranking, unknown);
        candidates.removeIf(slice -> slice.bounds().getFirst().stream().anyMatch(proven::excludes));
    }

    private void add(PartitionFacts facts, List<PartitionValue> constants) {
        Folder folder = Folder.of(constants);
        TupleDomain<ColumnReference> remainder = folder.remainderOf(request.predicate());
        if (remainder.isNone()) {
            return;
        }

        Optional<Block> constant = folder.value(key.column()).map(NullableValue::asBlock);
        facts.candidates().indexes().forEach(index -> {
            OptionalLong rows = remainder.isAll() ? facts.rows(index) : OptionalLong.empty();
            rows.ifPresent(
                    count -> constant.or(() -> lastValue(facts, index)).ifPresent(last -> threshold.add(last, count)));
            Optional<Block> first = constant.or(() -> firstValue(facts, index));
            candidates.add(new BoundedSlice(facts.candidates().slice(index), constants, List.of(first)));
        });
    }

    private Optional<Block> firstValue(PartitionFacts facts, int slice) {
        return key.order().isNullsFirst() && facts.mayHoldNulls(slice, key.column())
                ? Optional.empty()
                : facts.bound(slice, key.column(), !key.order().isAscending());
    }

    private Optional<Block> lastValue(PartitionFacts facts, int slice) {
        return !key.order().isNullsFirst() && facts.mayHoldNulls(slice, key.column())
                ? Optional.empty()
                : facts.bound(slice, key.column(), key.order().isAscending());
    }
}
