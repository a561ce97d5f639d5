/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.Iterators.singletonIterator;
import static java.util.concurrent.TimeUnit.DAYS;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.stats.TimeStat;
import io.hudinative.adapter.FilterEvaluator;
import io.hudinative.adapter.SplitManager;
import io.hudinative.adapter.SplitSource;
import io.hudinative.connector.access.ErrorRedaction;
import io.hudinative.connector.catalog.TableColumns;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.ChangeSplit;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.Scan.AggregateScan;
import io.hudinative.connector.handle.Scan.ChangeScan;
import io.hudinative.connector.handle.Scan.IncrementalScan;
import io.hudinative.connector.handle.Scan.RankingScan;
import io.hudinative.connector.handle.Scan.SnapshotScan;
import io.hudinative.connector.handle.Scan.SummaryScan;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.connector.table.FairPool;
import io.hudinative.connector.table.HudiStats;
import io.hudinative.connector.table.HudiTracing;
import io.hudinative.connector.table.NodeServices;
import io.hudinative.connector.transaction.HudiTransactions;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.connector.validate.ValidateFunction;
import io.hudinative.connector.validate.ValidationSplit;
import io.hudinative.format.Counters;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.ReplicatedTable;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.SplitSizer;
import io.hudinative.split.history.ChangePlanner;
import io.hudinative.split.history.TouchedGroups;
import io.hudinative.split.prune.KeyLookup;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Chooses the planner for a scan's kind, and turns what that planner finds into splits. */
public final class HudiSplitManager extends SplitManager {
    private static final long UNTIL_COMPLETE_MILLIS = DAYS.toMillis(365);

    private final HudiTransactions transactions;
    private final NodeServices services;
    private final HudiTracing tracing;
    private final HudiStats stats;
    private final CoordinatorFacts facts;
    private final HudiSessionProperties sessionProperties;
    private final FilterEvaluator evaluator;
    private final SummaryPlanning summaries;
    private final WorkerAffinity affinity;

    @Inject
    public HudiSplitManager(
            HudiTransactions transactions,
            NodeServices services,
            HudiSessionProperties sessionProperties,
            HudiTracing tracing,
            HudiStats stats,
            CoordinatorFacts facts,
            FilterEvaluator evaluator,
            SummaryPlanning summaries,
            WorkerAffinity affinity) {
        this.affinity = affinity;
        this.summaries = summaries;
        this.tracing = tracing;
        this.stats = stats;
        this.facts = facts;
        this.transactions = transactions;
        this.services = services;
        this.sessionProperties = sessionProperties;
        this.evaluator = evaluator;
    }

    @Override
    protected SplitSource splits(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableHandle handle,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint) {
        HudiTableHandle table = (HudiTableHandle) handle;
        if (table.scan() instanceof Scan.ServiceScan) {
            return new ProcedureSplitSource(
                    transactions.tables(transaction).pending().splits());
        }
        Counters counters = new Counters(services.counters());
        PinnedTables.PinnedTable pinned = transactions.tables(transaction).get(session, table);
        Snapshot snapshot = pinned.snapshot().forScan(counters);
        if (pinned.snapshot().table().counters().get(ReplicatedTable.FAILOVERS) > 0) {
            counters.add("failedOverTo." + pinned.route().orElseThrow().origin().name(), 1);
        }
        Optional<HistoryRange> newRows =
                transactions.tables(transaction).pending().newRows();
        Optional<IncrementalCommits> writers = newRows.map(range -> IncrementalCommits.of(range, snapshot));
        PlanningTools tools =
                facts.tools(session, snapshot, services.planningMemory().lease());
        Function<TupleDomain<ColumnHandle>, ScanRequest> requests = dynamicFilter -> new ScanRequest(
                table.predicateWith(dynamicFilter),
                table.pushdown().expressions(),
                partitionFilter(
                        session,
                        TableColumns.partitionColumns(pinned.entry(), table.definition()),
                        table.types(),
                        constraint),
                limit(table, dynamicFilter),
                // An incremental read needs only the file groups that its commits wrote to. Those are unknown for
                // commits that Hudi has archived.
                table.scan() instanceof IncrementalScan scan
                                && !scan.range().archived().exist()
                        ? Optional.of(TouchedGroups.of(scan.range().commitsOf(snapshot)))
                        : newRows.map(range -> TouchedGroups.of(range.commitsOf(snapshot))),
                pinned.scanSettings(session, table));
        SplitSizer sizer = new SplitSizer(sessionProperties.splitOptions(session));
        Function<TupleDomain<ColumnHandle>, SplitWaves> planner = dynamicFilter -> switch (table.scan()) {
            case SnapshotScan _, IncrementalScan _, Scan.AnalyzeScan _ ->
                new SliceWaves(
                        ScanPlanner.start(snapshot, requests.apply(dynamicFilter), tools),
                        dynamicFilter,
                        requests,
                        planned -> sizer.split(planned).stream()
                                .map(part -> SliceSplit.of(part, affinity.of(planned.slice()))
                                        .withRowsOf(writers)));
            case ChangeScan(HistoryRange range) ->
                SplitWaves.of(singletonIterator(Lists.transform(
                        ChangePlanner.plan(snapshot, range, requests.apply(dynamicFilter), tools),
                        planned -> new ChangeSplit(
                                planned.change(),
                                planned.constants(),
                                planned.keys(),
                                affinity.of(planned.change().anySlice())))));
            case Scan.ServiceScan _ -> throw new IllegalStateException("a procedure has planned its own splits");
            case AggregateScan scan ->
                summaries.splits(session, snapshot, pinned.request(session, table), scan.aggregation(), tools);
            case RankingScan scan ->
                summaries.splits(session, snapshot, pinned.request(session, table), scan.ranking(), tools);
        };
        return new HudiSplitSource(
                planner,
                table.errors(session),
                new SplitThrottle(session),
                services.planning().of(FairPool.Owner.of(session, table.location())),
                dynamicFilterWaitMillis(session, pinned, table, dynamicFilterColumns),
                tools.memory(),
                new HudiSplitSource.Observers(
                        counters, tracing.start("plan", table.location()), stats.getPlanningTime()));
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function) {
        PinnedTables tables = transactions.tables(transaction);
        PinnedTables.PinnedTable pinned = tables.get(session, ((ValidateFunction.Handle) function).table());
        Location location = pinned.entry().location();
        Snapshot snapshot = pinned.snapshot();
        return new HudiSplitSource(
                _ -> SplitWaves.of(singletonIterator(ValidationSplit.plan(
                        snapshot.withCache(new SharedCache(0)),
                        pinned.route(),
                        tables.opener().replicated(session, location),
                        pinned.bucketOptions()))),
                // Only a user who may see every value of the table gets this far.
                new ErrorRedaction(false, session.getQueryId(), pinned.entry().name()),
                new SplitThrottle(session),
                services.planning().of(FairPool.Owner.of(session, location.toString())),
                0,
                services.planningMemory().lease(),
                new HudiSplitSource.Observers(
                        snapshot.table().counters(), tracing.start("validate", location.toString()), new TimeStat()));
    }

    /**
     * Returns how long planning waits for a join's dynamic filter. A session that trusts the key indexes unchecked may
     * get other rows with them than without. So a scan that they can serve waits for the whole filter, and its rows
     * never depend on when the filter arrives.
     */
    private static long dynamicFilterWaitMillis(
            ConnectorSession session,
            PinnedTables.PinnedTable pinned,
            HudiTableHandle table,
            Set<ColumnHandle> filtered) {
        long millis = filtered.isEmpty() || table.scan() instanceof SummaryScan
                ? 0
                : HudiSessionProperties.dynamicFilteringWait(session).toMillis();
        if (millis == 0) {
            return 0;
        }
        ScanRequest request = pinned.request(session, table);
        Set<ColumnReference> columns = filtered.stream()
                .map(column -> ((HudiColumnHandle) column).column())
                .collect(toImmutableSet());
        boolean indexed = KeyLookup.couldServe(pinned.snapshot(), request, columns);
        if (indexed && !Collections.disjoint(Assumption.OF_KEYS, HudiSessionProperties.assumptions(session))) {
            return UNTIL_COMPLETE_MILLIS;
        }
        // A filter on keys or partitions can spare most of the scan. A long wait costs little, as the join's probe side
        // would wait for its build side anyway.
        boolean sparesMuch = indexed
                || Stream.concat(
                                TableColumns.partitionColumns(pinned.entry(), table.definition()).stream(),
                                table.definition().keys().fields().stream())
                        .anyMatch(columns::contains);
        return sparesMuch
                ? Math.max(
                        millis,
                        HudiSessionProperties.dynamicFilteringLongWait(session).toMillis())
                : millis;
    }

    /**
     * Returns the number of rows after which planning may stop. The engine offers a limit only to a scan with no filter
     * above it, but a dynamic filter would still drop some of the rows that were counted.
     */
    private static OptionalLong limit(HudiTableHandle table, TupleDomain<ColumnHandle> dynamicFilter) {
        return table.scan() instanceof SnapshotScan scan && table.enforcesWholeFilter() && dynamicFilter.isAll()
                ? scan.limit()
                : OptionalLong.empty();
    }

    /** Evaluates conditions such as {@code substr(day, 1, 7) = '2026-01'} on a partition's values. */
    private Optional<Predicate<Map<ColumnReference, NullableValue>>> partitionFilter(
            ConnectorSession session, List<ColumnReference> partitionColumns, SqlTypes types, Constraint constraint) {
        Set<ColumnHandle> known = partitionColumns.stream()
                .map(HudiColumnHandle::of)
                .filter(column -> !types.addsZone(column))
                .collect(toImmutableSet());
        return evaluator
                .prepare(session, constraint, known::contains)
                .map(filter -> values -> filter.test(values.entrySet().stream()
                        .collect(toImmutableMap(value -> HudiColumnHandle.of(value.getKey()), Map.Entry::getValue))));
    }
}
