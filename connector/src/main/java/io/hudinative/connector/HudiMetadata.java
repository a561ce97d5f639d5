/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.QUERY_REJECTED;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import io.hudinative.adapter.Metadata;
import io.hudinative.connector.access.AccessPolicy;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.catalog.HudiCatalog;
import io.hudinative.connector.catalog.RevealedColumns;
import io.hudinative.connector.catalog.TableColumns;
import io.hudinative.connector.config.BundledSessionProperties;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.function.FunctionScan;
import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiPartitioningHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.Scan.SnapshotScan;
import io.hudinative.connector.handle.WritePartitioning;
import io.hudinative.connector.history.TableVersions;
import io.hudinative.connector.pushdown.FieldProjections;
import io.hudinative.connector.pushdown.FilterPushdown;
import io.hudinative.connector.pushdown.SummaryPushdown;
import io.hudinative.connector.scan.CoordinatorFacts;
import io.hudinative.connector.scan.SummaryPlanning;
import io.hudinative.connector.system.SystemTables;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.connector.write.HudiTableProperties;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.bucket.Bucketing;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.writer.table.TableOptions;
import io.trino.plugin.base.classloader.ClassLoaderSafeSystemTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTablePartitioning;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.type.TypeManager;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Answers the questions of Trino's analyzer and optimizer about tables, for one transaction. */
abstract class HudiMetadata extends Metadata {

    final PinnedTables tables;
    private final HudiCatalog catalog;

    final CoordinatorFacts facts;

    private final SummaryPlanning summaries;
    private final TypeManager types;
    private final AccessPolicy policy;
    private final ScanStatistics statistics;

    HudiMetadata(MetadataServices services, PinnedTables tables) {
        this.summaries = services.summaries();
        this.facts = services.facts();
        this.types = services.types();
        this.tables = tables;
        this.catalog = tables.catalog();
        this.policy = tables.opener().accessPolicy();
        this.statistics = new ScanStatistics(tables);
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session) {
        return catalog.listSchemas(session);
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema) {
        return catalog.schemaExists(session, schema);
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
        return List.copyOf(getRelationTypes(session, schema).keySet());
    }

    @Override
    public Map<SchemaTableName, RelationType> getRelationTypes(ConnectorSession session, Optional<String> schema) {
        return new RelationListing(session, tables, schema).types();
    }

    @Override
    public Optional<CatalogSchemaTableName> redirectTable(ConnectorSession session, SchemaTableName name) {
        return catalog.redirection(session, SystemTables.baseName(name))
                .map(other -> new CatalogSchemaTableName(other, name));
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name) {
        return catalog.findsTablesFirst()
                        && (!SystemTables.baseName(name).equals(name)
                                || tables.find(session, name).isPresent())
                ? Optional.empty()
                : catalog.view(session, name);
    }

    @Override
    public List<SchemaTableName> listViews(ConnectorSession session, Optional<String> schema) {
        return List.copyOf(getViews(session, schema).keySet());
    }

    @Override
    public Map<SchemaTableName, ConnectorViewDefinition> getViews(ConnectorSession session, Optional<String> schema) {
        return new RelationListing(session, tables, schema).views();
    }

    @Override
    public void createView(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorViewDefinition definition,
            Map<String, Object> properties,
            boolean replace) {
        catalog.viewStore(session).create(name, definition, replace);
    }

    @Override
    public void refreshView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition definition) {
        catalog.viewStore(session).create(name, definition, true);
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName newName) {
        catalog.viewStore(session).rename(name, newName);
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name) {
        catalog.viewStore(session).drop(name);
    }

    @Override
    public void setViewComment(ConnectorSession session, SchemaTableName name, Optional<String> comment) {
        catalog.viewStore(session).setComment(name, comment);
    }

    @Override
    public void setViewColumnComment(
            ConnectorSession session, SchemaTableName name, String column, Optional<String> comment) {
        catalog.viewStore(session).setColumnComment(name, column, comment);
    }

    @Override
    public ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> startVersion,
            Optional<ConnectorTableVersion> endVersion) {
        if (startVersion.isPresent()) {
            throw new TrinoException(
                    NOT_SUPPORTED, "A range of versions is read with system.incremental or system.table_changes");
        }
        PinnedTables.PinnedTable table = tables.find(session, name).orElse(null);
        if (table == null) {
            return null;
        }
        Optional<HistoryRange> range = endVersion.map(version -> TableVersions.resolve(
                session, version, table.snapshot(), () -> tables.opener().clock(table.snapshot(), table.route())));
        return tables.handle(table, range, table.readOptimized(session));
    }

    @Override
    public Optional<TableFunctionApplicationResult<ConnectorTableHandle>> applyTableFunction(
            ConnectorSession session, ConnectorTableFunctionHandle handle) {
        return handle instanceof FunctionScan scan
                ? Optional.of(new TableFunctionApplicationResult<>(scan.table(), List.copyOf(scan.columns())))
                : Optional.empty();
    }

    @Override
    public Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name) {
        return SystemTables.find(session, tables, types, facts, name)
                .map(table -> new ClassLoaderSafeSystemTable(table, getClass().getClassLoader()));
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle handle) {
        return ((HudiTableHandle) handle).name();
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle handle) {
        HudiTableHandle table = (HudiTableHandle) handle;
        PinnedTables.PinnedTable latest = tables.get(session, table.name());
        CatalogTable entry = latest.entry();
        // Access rules name today's columns, and would miss a column that a past version has under another name.
        Set<String> formerNames =
                policy.withholdsRepeatingColumns() && table.scan().period().isPresent()
                        ? RevealedColumns.renamedSince(
                                        table.definition(), latest.snapshot().definition())
                                .keySet()
                        : Set.of();
        return new ConnectorTableMetadata(
                table.name(),
                Stream.concat(
                                TableColumns.metadata(session, entry, table.definition(), tables.opener()).stream()
                                        .filter(column -> !formerNames.contains(column.getName())),
                                analysisColumns(table)
                                        .map(column -> table.types().metadata(column, Map.of())))
                        .toList(),
                HudiTableProperties.of(latest, table, tables.opener().writable()),
                entry.comment().or(() -> TableOptions.comment(latest.snapshot().properties())));
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle handle) {
        HudiTableHandle table = (HudiTableHandle) handle;
        return Stream.concat(
                        TableColumns.handles(tables.get(session, table.name()).entry(), table.definition()).stream(),
                        analysisColumns(table))
                .map(column -> policy.withholds(column.toString())
                        ? new HudiColumnHandle(column.column(), Optional.of(HiddenColumn.WITHHELD), false)
                        : column)
                .collect(toImmutableMap(HudiColumnHandle::toString, column -> column));
    }

    private static Stream<HudiColumnHandle> analysisColumns(HudiTableHandle table) {
        return table.scan() instanceof Scan.AnalyzeScan
                ? Stream.of(HudiColumnHandle.of(HiddenColumn.FINDINGS))
                : Stream.empty();
    }

    @Override
    public ColumnMetadata getColumnMetadata(
            ConnectorSession session, ConnectorTableHandle handle, ColumnHandle column) {
        HudiColumnHandle described = (HudiColumnHandle) column;
        return ColumnMetadata.builderFrom(((HudiTableHandle) handle).types().metadata(described, Map.of()))
                .setNullable(
                        !tables.opener().writable() || described.column().root().nullable())
                .build();
    }

    @Override
    public Iterator<RelationColumnsMetadata> streamRelationColumns(
            ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> relationFilter) {
        return new RelationListing(session, tables, schema)
                .columns(relationFilter)
                .iterator();
    }

    @Override
    public Iterator<RelationCommentMetadata> streamRelationComments(
            ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> relationFilter) {
        return new RelationListing(session, tables, schema)
                .comments(relationFilter)
                .iterator();
    }

    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle handle) {
        HudiTableHandle table = (HudiTableHandle) handle;
        List<ColumnReference> partitionColumns =
                TableColumns.partitionColumns(tables.get(session, table.name()).entry(), table.definition());
        if (BundledSessionProperties.partitionFilterRequired(session)
                && !partitionColumns.isEmpty()
                && !table.pushdown().testsPartitions()
                && !(table.scan() instanceof Scan.AnalyzeScan || table.scan() instanceof Scan.ServiceScan)
                && table.predicateWith(TupleDomain.all())
                        .filter((column, _) -> partitionColumns.contains(column))
                        .isAll()) {
            throw new TrinoException(
                    QUERY_REJECTED,
                    "Filter required on %s for at least one of the partition columns: %s"
                            .formatted(table.name(), Joiner.on(", ").join(partitionColumns)));
        }
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
        return FilterPushdown.push(session, (HudiTableHandle) handle, constraint);
    }

    @Override
    public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            ConnectorTableHandle handle,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        return ((HudiTableHandle) handle)
                .errors(session)
                .guard(() -> summaryPushdown(session, handle).aggregate(aggregates, assignments, groupingSets));
    }

    @Override
    public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session,
            ConnectorTableHandle handle,
            long count,
            List<SortItem> sortItems,
            Map<String, ColumnHandle> assignments) {
        return summaryPushdown(session, handle).rank(count, sortItems, assignments);
    }

    private SummaryPushdown summaryPushdown(ConnectorSession session, ConnectorTableHandle handle) {
        HudiTableHandle table = (HudiTableHandle) handle;
        return new SummaryPushdown(summaries, session, tables.get(session, table), table);
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle handle,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        return FieldProjections.push((HudiTableHandle) handle, projections, assignments);
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle handle, long limit) {
        HudiTableHandle table = (HudiTableHandle) handle;
        if (!(table.scan() instanceof SnapshotScan scan)
                || !table.enforcesWholeFilter()
                || scan.limit().orElse(Long.MAX_VALUE) <= limit) {
            return Optional.empty();
        }
        SnapshotScan limited = new SnapshotScan(scan.period(), OptionalLong.of(limit), scan.bucketing());
        return Optional.of(new LimitApplicationResult<>(table.with(limited), false, false));
    }

    @Override
    public Optional<ConnectorTableHandle> applyPartitioning(
            ConnectorSession session,
            ConnectorTableHandle handle,
            Optional<ConnectorPartitioningHandle> partitioning,
            List<ColumnHandle> columns) {
        HudiTableHandle table = (HudiTableHandle) handle;
        if (!(table.scan() instanceof SnapshotScan scan)
                || scan.bucketing().isPresent()
                || partitioning.filter(WritePartitioning.class::isInstance).isPresent()
                || !HudiSessionProperties.bucketExecution(session)
                || table.definition().keys().fields().stream()
                        .map(HudiColumnHandle::of)
                        .noneMatch(columns::contains)) {
            return Optional.empty();
        }
        PinnedTables.PinnedTable pinned = tables.get(session, table);
        Snapshot snapshot = pinned.snapshot();
        ScanRequest request = pinned.request(session, table);
        if (!pinned.settings().allows(Index.BUCKET_INDEX)) {
            return Optional.empty();
        }

        return table.errors(session)
                .guard(() -> pinned.bucketOptions()
                        .flatMap(options -> Bucketing.of(snapshot, options)
                                .filter(bucketing -> columns.containsAll(bucketColumns(bucketing))
                                        && partitioning.stream().allMatch(HudiPartitioningHandle.of(bucketing)::equals))
                                .filter(bucketing ->
                                        bucketing.confirmed(snapshot, options, request, facts.of(session, snapshot))))
                        .map(bucketing ->
                                table.with(new SnapshotScan(scan.period(), scan.limit(), Optional.of(bucketing)))));
    }

    @Override
    public ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle handle) {
        HudiTableHandle table = (HudiTableHandle) handle;
        Optional<Bucketing> bucketing = table.scan() instanceof SnapshotScan scan ? scan.bucketing() : Optional.empty();
        return new ConnectorTableProperties(
                table.enforced().transformKeys(ColumnHandle.class::cast),
                bucketing.map(buckets ->
                        new ConnectorTablePartitioning(HudiPartitioningHandle.of(buckets), bucketColumns(buckets))),
                // The engine may put partition values into the plan, where EXPLAIN shows them whatever the masks and
                // row filters are.
                policy.hasRules()
                        ? Optional.empty()
                        : summaryPushdown(session, table).partitions(),
                List.of());
    }

    private static List<ColumnHandle> bucketColumns(Bucketing bucketing) {
        return bucketing.columns().stream()
                .<ColumnHandle>map(HudiColumnHandle::of)
                .toList();
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
        return statistics.of(session, (HudiTableHandle) handle);
    }

    @Override
    public ConnectorAnalyzeMetadata getStatisticsCollectionMetadata(
            ConnectorSession session, ConnectorTableHandle handle, Map<String, Object> properties) {
        HudiTableHandle table = (HudiTableHandle) handle;
        return new TableAnalysis(session, tables.get(session, table), table).begin();
    }

    @Override
    public ConnectorTableHandle beginStatisticsCollection(ConnectorSession session, ConnectorTableHandle handle) {
        return handle;
    }

    @Override
    public void finishStatisticsCollection(
            ConnectorSession session, ConnectorTableHandle handle, Collection<ComputedStatistics> computed) {
        HudiTableHandle table = (HudiTableHandle) handle;
        PinnedTables.PinnedTable pinned = tables.get(session, table);
        table.errors(session).guard(() -> {
            new TableAnalysis(session, pinned, table)
                    .finish(
                            Iterables.getOnlyElement(computed),
                            facts.of(session, pinned.snapshot()).files());
            return table;
        });
    }

    @Override
    public boolean allowSplittingReadIntoMultipleSubQueries(ConnectorSession session, ConnectorTableHandle handle) {
        return true;
    }
}
