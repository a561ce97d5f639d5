/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import com.google.common.collect.Ordering;
import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import io.hudinative.format.Cancellation;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Aggregate;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Totals;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Answers as much of an aggregation as exact statistics and known summaries allow, and names the file slices that a
 * worker must read for the rest. For {@code max(fare)}, a slice whose upper bound is below a known maximum is not read
 * either.
 */
public final class AggregatePlanner {
    public static final String SLICES_FROM_STATISTICS = "slicesFromStatistics";

    private static final CacheType<Question, Plan> ANSWERS =
            new CacheType<>("aggregates", (_, answer) -> 2000 + answer.known().getRetainedSizeInBytes());

    private final Snapshot snapshot;
    private final ScanRequest request;
    private final Aggregation aggregation;
    private final WeighedCache<Question, Plan> answers;
    private final Totals totals;
    private final ValueSources sources;
    private final List<BoundedSlice> unread = new ArrayList<>();
    private final PlanningSummaries summaries;
    private int slicesFromStatistics;
    private int slicesFromSummaries;

    /** @param known is the {@link Aggregation#partial partial} result for all slices but the unread ones */
    public record Plan(Page known, int slicesFromStatistics, int slicesFromSummaries, List<BoundedSlice> unread) {}

    private record Question(
            HashCode snapshot,
            Aggregation aggregation,
            TupleDomain<ColumnReference> filter,
            boolean readOptimized,
            Set<Index> indexes,
            SyncedPartitioning synced) {}

    /**
     * Creates a planner for one use.
     *
     * @param request has a predicate on partition columns only, which the scan enforces
     * @param cached whether summaries are used, and a plan that leaves nothing to read is kept for later queries
     */
    public AggregatePlanner(Snapshot snapshot, ScanRequest request, Aggregation aggregation, boolean cached) {
        this.snapshot = snapshot;
        this.request = request;
        this.aggregation = aggregation.partial();
        this.summaries = new PlanningSummaries(snapshot, request.predicate(), cached);
        this.answers = (cached ? snapshot.table().caches() : new SharedCache(0)).of(ANSWERS);
        this.totals = new Totals(this.aggregation);
        this.sources = new ValueSources(this.aggregation);
    }

    /** Returns the plan, or empty if more than {@code maxUnread} slices would have to be read. */
    public Optional<Plan> plan(PlanningTools tools, int maxUnread) {
        ScanRequest.Settings settings = request.settings();
        Question question = new Question(
                snapshot.contentKey(),
                aggregation,
                request.predicate(),
                settings.readOptimized(),
                Set.copyOf(settings.indexes()),
                settings.synced());
        Optional<Plan> answer = answers.getIfPresent(question);
        if (answer.isPresent()) {
            return answer;
        }
        ScanPlanner planner = ScanPlanner.start(snapshot, request, tools);
        while (planner.hasNext()) {
            Cancellation.check();
            PartitionFacts.of(snapshot, request, planner.nextPartitions())
                    .forEach(facts ->
                            add(facts, planner.constants(facts.candidates().partition())));
            unread.removeIf(slice -> !totals.couldChangeBy(slice));
            addKnownSummaries();
            if (unread.size() > maxUnread) {
                return Optional.empty();
            }
        }
        sources.checkEncryptionKeys(snapshot.table());
        snapshot.table().counters().add(ScanPlanner.SLICES_SELECTED, unread.size());
        Plan plan = new Plan(totals.result(), slicesFromStatistics, slicesFromSummaries, List.copyOf(unread));
        if (unread.isEmpty()) {
            answers.put(question, plan);
        }
        return Optional.of(plan);
    }

    /** Has the coordinator summarize the plan's unread slices in the background, so that later plans have none. */
    public void requestSummaries(PlanningTools tools, Plan plan) {
        summaries.request(tools.facts().checks(), aggregation, promising(plan.unread()));
    }

    private void addKnownSummaries() {
        Set<BoundedSlice> answered = Sets.newIdentityHashSet();
        for (BoundedSlice slice : promising(unread)) {
            Folder folder = Folder.of(slice.constants());
            Aggregation stored = aggregation.perSlice(folder.columns());
            summaries.known(stored, folder, slice.slice()).ifPresent(summary -> {
                totals.addSummary(folder, stored, summary);
                answered.add(slice);
            });
        }
        slicesFromSummaries += answered.size();
        unread.removeIf(slice -> answered.contains(slice) || !totals.couldChangeBy(slice));
    }

    /**
     * Returns the slices that will most likely have to be read. A few with the best bounds mostly settle an extreme.
     */
    private List<BoundedSlice> promising(List<BoundedSlice> slices) {
        if (aggregation.needsEveryRow() || !aggregation.groups().isEmpty()) {
            return List.copyOf(slices);
        }
        Set<BoundedSlice> chosen = Sets.newIdentityHashSet();
        slices.stream().filter(BoundedSlice::unbounded).forEach(chosen::add);
        for (int aggregate = 0; aggregate < aggregation.aggregates().size(); aggregate++) {
            chosen.addAll(Ordering.from(BoundedSlice.byBound(
                            aggregate, aggregation.aggregates().get(aggregate).order()))
                    .leastOf(slices, PlanningSummaries.PROMISING_SLICES));
        }
        return List.copyOf(chosen);
    }

    private void add(PartitionFacts facts, List<PartitionValue> constants) {
        Folder folder = Folder.of(constants);
        TupleDomain<ColumnReference> remainder = folder.remainderOf(request.predicate());
        if (remainder.isNone()) {
            return;
        }
        Aggregation stored = aggregation.perSlice(folder.columns());

        facts.candidates().indexes().forEach(index -> {
            FileSlice slice = facts.candidates().slice(index);
            Optional<Page> summary = remainder.isAll() ? facts.summary(index, stored) : Optional.empty();
            if (summary.isPresent()) {
                sources.add(slice, folder, stored, summary.get());
                totals.addSummary(folder, stored, summary.get());
                slicesFromStatistics++;
            } else {
                unread.add(new BoundedSlice(slice, constants, bounds(facts, index, folder)));
            }
        });
    }

    /**
     * Returns the slice's bound for each aggregate. A count or a sum needs every slice, so it has no use for bounds.
     */
    private List<Optional<Block>> bounds(PartitionFacts facts, int slice, Folder folder) {
        if (aggregation.needsEveryRow()) {
            return List.of();
        }
        return aggregation.aggregates().stream()
                .map(aggregate -> {
                    ColumnReference column = aggregate.argument().orElseThrow();
                    return folder.value(column)
                            .map(NullableValue::asBlock)
                            .or(() -> facts.bound(slice, column, aggregate.kind() == Aggregate.Kind.MAX));
                })
                .toList();
    }
}
