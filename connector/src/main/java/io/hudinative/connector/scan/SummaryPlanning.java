/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static com.google.common.collect.Iterators.singletonIterator;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterators;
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
import io.hudinative.split.PlanningTools;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.split.summary.AggregatePlanner;
import io.hudinative.split.summary.RankingPlanner;
import io.trino.spi.HostAddress;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Decides whether an aggregation is worth taking from the engine, and plans aggregations and rankings into splits. */
public final class SummaryPlanning {
    // An aggregation has a single split, which lists all the slices that are left to read.
    private static final int MAX_UNREAD_SLICES = 10_000;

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
     * Whether the scan should take the aggregation over. A single worker then reads all slices that statistics do not
     * answer, so these must be few and small enough not to be slower than a scan by the whole cluster.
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
        return plan(session, snapshot, request, aggregation)
                .filter(plan -> bytesToRead(aggregation, plan.unread()) <= maxReadBytes)
                .isPresent();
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
                            || aggregation.hasCount()
                            || !aggregation.groups().isEmpty();
                    return (readsColumns ? slice.slice().baseBytes() : 0)
                            + (readsLogs ? slice.slice().logBytes() : 0);
                })
                .sum();
    }

    /** Returns the distinct values of partition columns in the scan's rows, if statistics alone prove them. */
    public Optional<Page> distinct(
            ConnectorSession session,
            PinnedTables.PinnedTable pinned,
            HudiTableHandle table,
            List<ColumnReference> columns) {
        return plan(session, pinned.snapshot(), pinned.request(session, table), new Aggregation(columns, List.of()))
                .filter(plan -> plan.unread().isEmpty())
                .map(AggregatePlanner.Plan::known);
    }

    private Optional<AggregatePlanner.Plan> plan(
            ConnectorSession session, Snapshot snapshot, ScanRequest request, Aggregation aggregation) {
        try (PlanningMemory.Lease memory = services.planningMemory().lease()) {
            return new AggregatePlanner(snapshot, request, aggregation, HudiSessionProperties.mergeCache(session))
                    .plan(facts.tools(session, snapshot, memory), MAX_UNREAD_SLICES);
        }
    }

    /** Plans the one split of an aggregation. The same workers get it in each query, as they cache the summaries. */
    SplitWaves splits(
            ConnectorSession session,
            Snapshot snapshot,
            ScanRequest request,
            Aggregation aggregation,
            PlanningTools tools) {
        AggregatePlanner.Plan plan = new AggregatePlanner(
                        snapshot, request, aggregation, HudiSessionProperties.mergeCache(session))
                .plan(tools, Integer.MAX_VALUE)
                .orElseThrow();
        snapshot.table().counters().add(AggregatePlanner.SLICES_FROM_STATISTICS, plan.slicesFromStatistics());
        List<Block> known = IntStream.range(0, plan.known().getChannelCount())
                .mapToObj(plan.known()::getBlock)
                .toList();
        List<HostAddress> workers = plan.unread().isEmpty()
                ? List.of()
                : affinity.of(snapshot.table().location().toString());
        return SplitWaves.of(singletonIterator(List.of(new SummarySplit(known, plan.unread(), workers))));
    }

    /**
     * Plans a split for each worker, with the slices for which that worker is the first choice. A split can skip a
     * slice only if its own other slices have enough better rows, so more and smaller splits would read more.
     */
    SplitWaves splits(Snapshot snapshot, ScanRequest request, Ranking ranking, PlanningTools tools) {
        Function<BoundedSlice, List<HostAddress>> firstChoice =
                slice -> affinity.of(slice.slice()).stream().limit(1).toList();
        return SplitWaves.of(Iterators.transform(
                new RankingPlanner(snapshot, request, ranking, tools),
                batch -> batch.stream().collect(groupingBy(firstChoice)).entrySet().stream()
                        .map(share -> new SummarySplit(List.of(), share.getValue(), share.getKey()))
                        .toList()));
    }
}
