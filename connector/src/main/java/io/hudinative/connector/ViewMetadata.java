/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.connector.catalog.StoredView;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.system.SystemTables;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.connector.view.ViewFreshness;
import io.hudinative.connector.view.ViewRefresh;
import io.hudinative.connector.write.DeclaredTypes;
import io.hudinative.connector.write.HudiTableProperties;
import io.hudinative.connector.write.TableCreation;
import io.hudinative.connector.write.TableStatements;
import io.hudinative.connector.write.WriteHandle;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.writer.commit.RowWrite;
import io.hudinative.writer.plan.WriteMode;
import io.trino.spi.RefreshType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Adds materialized views, and is the class that Trino gets. */
final class ViewMetadata extends ProcedureMetadata {
    private final String catalogName;
    private final TypeManager types;
    private Optional<ViewRefresh> refresh = Optional.empty();

    ViewMetadata(MetadataServices services, PinnedTables tables) {
        super(services, tables);
        this.catalogName = services.catalog().toString();
        this.types = services.types();
    }

    @Override
    public Optional<ConnectorMaterializedViewDefinition> getMaterializedView(
            ConnectorSession session, SchemaTableName name) {
        if (!SystemTables.baseName(name).equals(name) || !tables.catalog().mayBeTable(session, name)) {
            return Optional.empty();
        }
        return tables.peek(session, name)
                .flatMap(table -> StoredView.of(table.snapshot()))
                .map(view -> view.define(new CatalogSchemaTableName(catalogName, name)));
    }

    @Override
    public List<SchemaTableName> listMaterializedViews(ConnectorSession session, Optional<String> schema) {
        return List.copyOf(getMaterializedViews(session, schema).keySet());
    }

    @Override
    public Map<SchemaTableName, ConnectorMaterializedViewDefinition> getMaterializedViews(
            ConnectorSession session, Optional<String> schema) {
        return Maps.transformEntries(
                new RelationListing(session, tables, schema).materializedViews(),
                (name, view) -> view.define(new CatalogSchemaTableName(catalogName, name)));
    }

    @Override
    public Map<String, Object> getMaterializedViewProperties(
            ConnectorSession session, SchemaTableName name, ConnectorMaterializedViewDefinition view) {
        return Maps.filterKeys(
                getTableMetadata(session, tables.handle(tables.get(session, name), Optional.empty(), false))
                        .getProperties(),
                HudiTableProperties::isOfViews);
    }

    @Override
    public void createMaterializedView(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorMaterializedViewDefinition view,
            Map<String, Object> properties,
            boolean replace,
            boolean ignoreExisting) {
        TableStatements statements = statements(session, "creating materialized views");
        if (getMaterializedView(session, name).isPresent() && !replace) {
            if (ignoreExisting) {
                return;
            }
            throw new TrinoException(StandardErrorCode.ALREADY_EXISTS, "Materialized view already exists: " + name);
        }
        List<ColumnMetadata> columns = view.getColumns().stream()
                .map(column -> new ColumnMetadata(column.getName(), types.getType(column.getType())))
                .toList();
        columns.forEach(DeclaredTypes::checkKeptExactly);
        ConnectorTableMetadata storage =
                new ConnectorTableMetadata(name, columns, HudiTableProperties.ofStorage(properties), view.getComment());
        finish(
                session,
                begin(
                        session,
                        storage,
                        new TableCreation(statements, storage, Optional.of(StoredView.of(view))).begin(true)),
                List.of());
    }

    @Override
    public void dropMaterializedView(ConnectorSession session, SchemaTableName name) {
        statements(session, "dropping materialized views").drop(name);
    }

    @Override
    public void renameMaterializedView(ConnectorSession session, SchemaTableName name, SchemaTableName newName) {
        statements(session, "renaming materialized views").rename(name, newName);
    }

    @Override
    public void setMaterializedViewColumnComment(
            ConnectorSession session, SchemaTableName name, String column, Optional<String> comment) {
        StoredView view = StoredView.of(tables.get(session, name).snapshot()).orElseThrow();
        statements(session, "setting column comments")
                .changeProperties(
                        name,
                        values -> values.put(
                                StoredView.PROPERTY,
                                view.withComment(column, comment).toJson()));
    }

    @Override
    protected MaterializedViewFreshness freshness(ConnectorSession session, SchemaTableName name) {
        return new ViewFreshness(session, tables).of(tables.get(session, name).snapshot());
    }

    /** Trino asks this before it analyzes the view's query, so the tables that it asks for next are the refresh's. */
    @Override
    @SuppressWarnings("removal")
    public boolean delegateMaterializedViewRefreshToConnector(ConnectorSession session, SchemaTableName name) {
        writers.checkEnabled("refreshing materialized views");
        refresh = Optional.of(new ViewRefresh(session, tables, facts, tables.get(session, name)));
        return false;
    }

    @Override
    public ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> startVersion,
            Optional<ConnectorTableVersion> endVersion) {
        HudiTableHandle table = (HudiTableHandle) super.getTableHandle(session, name, startVersion, endVersion);
        return table == null || refresh.isEmpty() ? table : refresh.get().narrow(table);
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name) {
        Optional<ConnectorViewDefinition> view = super.getView(session, name);
        view.ifPresent(definition -> refresh.ifPresent(run -> run.uses(name, definition)));
        return view;
    }

    @Override
    public void cleanupQuery(ConnectorSession session) {
        refresh = Optional.empty();
        super.cleanupQuery(session);
    }

    @Override
    protected ConnectorInsertTableHandle beginRefresh(
            ConnectorSession session,
            ConnectorTableHandle view,
            List<ConnectorTableHandle> sources,
            boolean foreign,
            RetryMode retries,
            RefreshType type) {
        checkNoRetries(retries);
        ViewRefresh run = refresh.orElseThrow();
        Predicate<ConnectorTableHandle> tracked = source -> source instanceof HudiTableHandle table
                && table.scan().period().isEmpty()
                && tables.used().stream()
                        .anyMatch(used -> used.entry().location().toString().equals(table.location()));
        if (foreign || !sources.stream().allMatch(tracked)) {
            run.untracked();
        }
        PinnedTables.PinnedTable storage = target(session, view, "refreshing materialized views");
        ManagedTable managed = writers.manage(session, storage);
        Optional<HistoryRange> added = run.addedRows().filter(_ -> type == RefreshType.INCREMENTAL);
        added.ifPresent(pending::readOnlyRowsOf);
        TupleDomain<ColumnReference> stale = added.isPresent() ? TupleDomain.none() : run.staleRows();
        RowWrite write = stale.isAll()
                ? RowWrite.overwrite(managed, storage.snapshot())
                : RowWrite.change(managed, storage.snapshot(), WriteMode.MERGE, "UPSERT", Optional.empty());
        return begin(
                session,
                name(view),
                storage.entry().location(),
                write,
                visibleColumns(session, view),
                new Extras(run::record, stale.isAll() ? TupleDomain.none() : stale, () -> {}));
    }

    @Override
    protected void finishRefresh(
            ConnectorSession session,
            ConnectorInsertTableHandle write,
            Collection<Slice> fragments,
            boolean untracked) {
        if (untracked) {
            refresh.orElseThrow().untracked();
        }
        finish(session, (WriteHandle) write, fragments);
    }
}
