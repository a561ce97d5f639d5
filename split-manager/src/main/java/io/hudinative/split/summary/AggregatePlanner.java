/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import com.google.common.hash.HashCode;
import io.hudinative.format.Cancellation;
import io.hudinative.format.Counters;
import io.hudinative.format.cache.CacheType;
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
import io.hudinative.metadata.summary.SliceSummaries;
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

/** Answers an aggregation slice by slice, from exact statistics and cached summaries, and names the slices that are left to read. */
public final class AggregatePlanner {
    public static final String SLICES_FROM_STATISTICS = "slicesFromStatistics";
    public static final String SLICES_FROM_SUMMARIES = "slicesFromSummaries";

    private static final CacheType<Question, Page> ANSWERS =
            new CacheType<>("aggregates", (_, answer) -> 2000 + answer.getRetainedSizeInBytes());

    private final Snapshot snapshot;
    private final ScanRequest request;
    private final Aggregation aggregation;
    private final SliceSummaries summaries;
    private final Counters counters;
    private final Totals totals;
    private final ValueSources sources;
    private final List<BoundedSlice> unread = new ArrayList<>();

    /** @param known the result for all other slices */
    public record Plan(Page known, List<BoundedSlice> unread) {}

    private record Question(
            HashCode snapshot,
            Aggregation aggregation,
            TupleDomain<ColumnReference> filter,
            boolean readOptimized,
            Set<Index> indexes,
            SyncedPartitioning synced) {}

    /** @param request whose predicate is on partition columns, and is enforced */
    public AggregatePlanner(Snapshot snapshot, ScanRequest request, Aggregation aggregation, SliceSummaries summaries) {
        this.snapshot = snapshot;
        this.request = request;
        this.aggregation = aggregation;
        this.summaries = summaries;
        this.counters = snapshot.table().counters();
        this.totals = new Totals(aggregation);
        this.sources = new ValueSources(aggregation);
    }

    /** Empty if more than so many slices would have to be read. */
    public Optional<Plan> plan(PlanningTools tools, int maxUnread) {
        ScanRequest.Settings settings = request.settings();
        Question question = new Question(
                snapshot.contentKey(),
                aggregation,
                request.predicate(),
                settings.readOptimized(),
                Set.copyOf(settings.indexes()),
                settings.synced());
        WeighedCache<Question, Page> answers = summaries.caches().of(ANSWERS);
        Optional<Page> answer = answers.getIfPresent(question);
        if (answer.isPresent()) {
            return Optional.of(new Plan(answer.get(), List.of()));
        }
        ScanPlanner planner = ScanPlanner.start(snapshot, request, tools);
        while (planner.hasNext()) {
            Cancellation.check();
            PartitionFacts.of(snapshot, request, planner.nextPartitions())
                    .forEach(facts ->
                            add(facts, planner.constants(facts.candidates().partition())));
            unread.removeIf(slice -> !totals.couldChangeBy(slice));
            if (unread.size() > maxUnread) {
                return Optional.empty();
            }
        }
        sources.checkKeys(snapshot.table());
        counters.add(ScanPlanner.SLICES_SELECTED, unread.size());
        Page known = totals.result();
        if (unread.isEmpty()) {
            answers.put(question, known);
        }
        return Optional.of(new Plan(known, List.copyOf(unread)));
    }

    private void add(PartitionFacts facts, List<PartitionValue> constants) {
        Folder folder = Folder.of(constants);
        TupleDomain<ColumnReference> remainder = folder.remainderOf(request.predicate());
        if (remainder.isNone()) {
            return;
        }
        Aggregation stored = aggregation.beyond(folder.columns());
        SliceSummaries.Subject subject = SliceSummaries.Subject.of(stored, remainder);
        facts.candidates().indexes().forEach(index -> {
            FileSlice slice = facts.candidates().slice(index);
            Optional<Page> exact = remainder.isAll() ? facts.summary(index, stored) : Optional.empty();
            exact.ifPresent(values -> sources.add(slice, folder, stored, values));
            Optional<Page> summary = exact.or(() -> summaries.cached(subject, slice));
            if (summary.isPresent()) {
                totals.addSummary(folder, stored, summary.get());
                counters.add(exact.isPresent() ? SLICES_FROM_STATISTICS : SLICES_FROM_SUMMARIES, 1);
            } else {
                unread.add(new BoundedSlice(slice, constants, bounds(facts, index, folder)));
            }
        });
    }

    /** A count needs every slice, so then no statistics are read. */
    private List<Optional<Block>> bounds(PartitionFacts facts, int slice, Folder folder) {
        if (aggregation.counts()) {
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
