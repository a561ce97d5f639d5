/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static com.google.common.collect.Iterators.singletonIterator;
import static java.lang.Math.floorMod;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterators;
import com.google.inject.Inject;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiSplit;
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
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.split.summary.AggregatePlanner;
import io.hudinative.split.summary.RankingPlanner;
import io.trino.spi.NodeManager;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSession;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Decides whether an aggregation or a ranking is worth taking from the engine, and plans those that were taken. */
public final class SummaryPlanning {
    // One split carries them all.
    private static final int MAX_UNREAD_SLICES = 10_000;
    private static final int MAX_RANKED_ROWS = 1000;

    private final NodeServices services;
    private final CoordinatorFacts facts;
    private final NodeManager nodes;
    private final long maxReadBytes;

    @Inject
    public SummaryPlanning(NodeServices services, CoordinatorFacts facts, NodeManager nodes, HudiConfig config) {
        this.services = services;
        this.facts = facts;
        this.nodes = nodes;
        this.maxReadBytes = config.getMaxAggregationReadSize().toBytes();
    }

    /** One worker reads all that metadata does not answer, which must not be slower than the whole cluster's scan. */
    public boolean pays(
            ConnectorSession session, PinnedTables.PinnedTable pinned, HudiTableHandle table, Aggregation aggregation) {
        Snapshot snapshot = pinned.snapshot();
        ScanRequest request = pinned.request(session, table);
        FileFacts files = facts.of(session, snapshot).files();
        PartitionFolders folders =
                new PartitionFolders(snapshot, files, request.settings().synced());
        if (!aggregation.groups().stream().allMatch(folders::mostlyConstant)) {
            return false;
        }
        List<BoundedSlice> unread = plan(session, snapshot, request, aggregation)
                .map(AggregatePlanner.Plan::unread)
                .orElse(null);
        return unread != null && (workers() == 1 || bytesToRead(aggregation, unread) <= maxReadBytes);
    }

    /** The extremes of partition columns are mostly settled by one slice. */
    private static long bytesToRead(Aggregation aggregation, List<BoundedSlice> slices) {
        return slices.stream()
                .mapToLong(slice -> {
                    boolean readsColumns = !aggregation
                            .beyond(Folder.of(slice.constants()).columns())
                            .inputs()
                            .isEmpty();
                    boolean readsLogs = readsColumns
                            || aggregation.counts()
                            || !aggregation.groups().isEmpty();
                    return (readsColumns ? slice.slice().baseBytes() : 0)
                            + (readsLogs ? slice.slice().logBytes() : 0);
                })
                .sum();
    }

    public static boolean pays(long rankedRows) {
        return rankedRows > 0 && rankedRows <= MAX_RANKED_ROWS;
    }

    /** The values of these columns in the scan's rows, if they are known without a read. */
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
            return new AggregatePlanner(snapshot, request, aggregation, summaries(session, snapshot))
                    .plan(facts.tools(session, snapshot, memory), MAX_UNREAD_SLICES);
        }
    }

    Iterator<List<SummarySplit>> splits(
            ConnectorSession session,
            HudiTableHandle table,
            Snapshot snapshot,
            ScanRequest request,
            PlanningTools tools) {
        SliceSummaries summaries = summaries(session, snapshot);
        Optional<Aggregation> aggregation = table.pushdown().aggregation();
        if (aggregation.isPresent()) {
            AggregatePlanner.Plan plan = new AggregatePlanner(snapshot, request, aggregation.get(), summaries)
                    .plan(tools, Integer.MAX_VALUE)
                    .orElseThrow();
            List<Block> known = IntStream.range(0, plan.known().getChannelCount())
                    .mapToObj(plan.known()::getBlock)
                    .toList();
            return singletonIterator(List.of(new SummarySplit(table.location(), known, plan.unread())));
        }
        int workers = workers();
        return Iterators.transform(
                new RankingPlanner(snapshot, request, table.pushdown().ranking().orElseThrow(), summaries, tools),
                batch -> batch.stream()
                        .collect(groupingBy(slice ->
                                floorMod(HudiSplit.affinityKey(slice.slice()).hashCode(), workers)))
                        .entrySet()
                        .stream()
                        .map(share ->
                                new SummarySplit(table.location() + "#" + share.getKey(), List.of(), share.getValue()))
                        .toList());
    }

    private int workers() {
        return Math.max(1, nodes.getWorkerNodes().size());
    }

    private static SliceSummaries summaries(ConnectorSession session, Snapshot snapshot) {
        return new SliceSummaries(snapshot.table(), snapshot.definition(), HudiSessionProperties.mergeCache(session));
    }
}
