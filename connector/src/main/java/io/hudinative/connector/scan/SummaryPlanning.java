/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static com.google.common.collect.Iterators.singletonIterator;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.SummarySplit;
import io.hudinative.connector.table.NodeServices;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.split.summary.AggregatePlanner;
import io.hudinative.split.summary.GroupShares;
import io.hudinative.split.summary.RankingPlanner;
import io.trino.spi.HostAddress;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Decides whether an aggregation is worth taking from the engine, and plans aggregations and rankings into splits. */
public final class SummaryPlanning {
    // A split lists all its slices, so there must not be too many that are left to read.
    private static final int MAX_UNREAD_SLICES = 10_000;

    // One worker reads this much about as fast as a cluster does, as starting the splits takes longer than they run.
    private static final int FEW_SLICES = 16;
    private static final long FEW_BYTES = 32 << 20;
    // Hashing spreads groups unevenly, and does the same to the splits of a scan.
    private static final double TOLERATED_IMBALANCE = 1.25;
    // With more slices than this, sending them to a worker takes much of the time of a query that finds their summaries
    // there.
    private static final int MANY_SLICES = 32;

    private final NodeServices services;
    private final CoordinatorFacts facts;
    private final WorkerAffinity affinity;
    private final long maxReadBytes;

    @Inject
    public SummaryPlanning(NodeServices services, CoordinatorFacts facts, WorkerAffinity affinity, HudiConfig config) {
        this.services = services;
        this.facts = facts;
        this.affinity = affinity;
        this.maxReadBytes = config.getMaxAggregationReadSize().toBytes();
    }

    /**
     * Whether the scan should take the aggregation over. It does so only if that is no slower than a scan, even when
     * the workers know no summary. Otherwise the coordinator works the summaries out in the background, and takes the
     * aggregation over once it has them.
     */
    public boolean isWorthPushing(
            ConnectorSession session, PinnedTables.PinnedTable pinned, HudiTableHandle table, Aggregation aggregation) {
        Snapshot snapshot = pinned.snapshot();
        ScanRequest request = pinned.request(session, table);
        FileFacts files = facts.of(session, snapshot).files();
        PartitionFolders folders =
                new PartitionFolders(snapshot, files, request.settings().synced());
        if (!aggregation.groups().stream().allMatch(folders::mostlyConstant)) {
            return false;
        }
        try (PlanningMemory.Lease memory = services.planningMemory().lease()) {
            PlanningTools tools = facts.tools(session, snapshot, memory);
            AggregatePlanner planner = planner(session, snapshot, request, aggregation);
            AggregatePlanner.Plan plan = planner.plan(tools, MAX_UNREAD_SLICES).orElse(null);
            if (plan == null) {
                return false;
            }
            List<List<BoundedSlice>> shares =
                    Lists.transform(shares(snapshot, aggregation, plan), GroupShares.Share::slices);
            boolean modest = bytesToRead(aggregation, plan.unread()) <= maxReadBytes;
            boolean worthIt = (modest || shares.size() > 1)
                    && shares.stream().allMatch(share -> isFairShare(aggregation, share, plan.unread()));
            if (modest && (!worthIt || plan.unread().size() > MANY_SLICES)) {
                planner.requestSummaries(tools, plan);
            }
            return worthIt;
        }
    }

    /**
     * Whether one worker would read no more than it does in a scan. Slices that their bounds may rule out are not
     * counted.
     */
    private boolean isFairShare(Aggregation aggregation, List<BoundedSlice> share, List<BoundedSlice> all) {
        List<BoundedSlice> own = share.stream().filter(BoundedSlice::unbounded).toList();
        List<BoundedSlice> everyones =
                all.stream().filter(BoundedSlice::unbounded).toList();
        double fair = TOLERATED_IMBALANCE / affinity.workerCount();
        return own.size() <= Math.max(FEW_SLICES, fair * everyones.size())
                && bytesToRead(aggregation, own) <= Math.max(FEW_BYTES, fair * bytesToRead(aggregation, everyones));
    }

    /** The same workers get a group in each query, as they keep the summaries. */
    private List<GroupShares.Share<List<HostAddress>>> shares(
            Snapshot snapshot, Aggregation aggregation, AggregatePlanner.Plan plan) {
        List<HostAddress> lone = plan.unread().isEmpty()
                ? List.of()
                : firstChoice(affinity.of(snapshot.table().location().toString()));
        return GroupShares.of(aggregation, plan, slice -> firstChoice(affinity.of(slice)), lone);
    }

    private static List<HostAddress> firstChoice(List<HostAddress> workers) {
        return workers.stream().limit(1).toList();
    }

    private static AggregatePlanner planner(
            ConnectorSession session, Snapshot snapshot, ScanRequest request, Aggregation aggregation) {
        return new AggregatePlanner(snapshot, request, aggregation, HudiSessionProperties.mergeCache(session));
    }

    /**
     * Estimates the bytes that the worker reads. A count needs the log files, which can add and delete rows, but of a
     * base file only its row count. The minimum or maximum of a partition column is taken to be free, as one slice
     * mostly settles it.
     */
    private static long bytesToRead(Aggregation aggregation, List<BoundedSlice> slices) {
        return slices.stream()
                .mapToLong(slice -> {
                    boolean readsColumns = !aggregation
                            .perSlice(Folder.of(slice.constants()).columns())
                            .inputs()
                            .isEmpty();
                    boolean readsLogs = readsColumns
                            || aggregation.needsEveryRow()
                            || !aggregation.groups().isEmpty();
                    return (readsColumns ? slice.slice().baseBytes() : 0)
                            + (readsLogs ? slice.slice().logBytes() : 0);
                })
                .sum();
    }

    /** Returns the distinct values of partition columns in the scan's rows, if no slice has to be read for them. */
    public Optional<Page> distinct(
            ConnectorSession session,
            PinnedTables.PinnedTable pinned,
            HudiTableHandle table,
            List<ColumnReference> columns) {
        try (PlanningMemory.Lease memory = services.planningMemory().lease()) {
            return planner(
                            session,
                            pinned.snapshot(),
                            pinned.request(session, table),
                            new Aggregation(columns, List.of()))
                    .plan(facts.tools(session, pinned.snapshot(), memory), MAX_UNREAD_SLICES)
                    .filter(plan -> plan.unread().isEmpty())
                    .map(AggregatePlanner.Plan::known);
        }
    }

    /** Plans an aggregation, with one split for each worker that has groups to read. */
    SplitWaves splits(
            ConnectorSession session,
            Snapshot snapshot,
            ScanRequest request,
            Aggregation aggregation,
            PlanningTools tools) {
        AggregatePlanner.Plan plan = planner(session, snapshot, request, aggregation)
                .plan(tools, Integer.MAX_VALUE)
                .orElseThrow();
        snapshot.table().counters().add(AggregatePlanner.SLICES_FROM_STATISTICS, plan.slicesFromStatistics());
        snapshot.table().counters().add(SliceSummaries.SLICES_FROM_SUMMARIES, plan.slicesFromSummaries());
        return SplitWaves.of(singletonIterator(Lists.transform(
                shares(snapshot, aggregation, plan),
                share -> new SummarySplit(
                        IntStream.range(0, share.known().getChannelCount())
                                .mapToObj(share.known()::getBlock)
                                .toList(),
                        share.slices(),
                        share.worker()))));
    }

    /**
     * Plans a split for each worker, with the slices for which that worker is the first choice. A split can skip a
     * slice only if its own other slices have enough better rows, so more and smaller splits would read more.
     */
    SplitWaves splits(
            ConnectorSession session, Snapshot snapshot, ScanRequest request, Ranking ranking, PlanningTools tools) {
        return SplitWaves.of(Iterators.transform(
                new RankingPlanner(snapshot, request, ranking, tools, HudiSessionProperties.mergeCache(session)),
                batch ->
                        batch.stream()
                                .collect(groupingBy(slice -> firstChoice(affinity.of(slice.slice()))))
                                .entrySet()
                                .stream()
                                .map(share -> new SummarySplit(List.of(), share.getValue(), share.getKey()))
                                .toList()));
    }
}
