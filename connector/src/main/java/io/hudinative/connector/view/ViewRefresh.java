/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.view;

import io.hudinative.commit.table.LockedTable;
import io.hudinative.connector.catalog.StoredView;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.WritePartitioning;
import io.hudinative.connector.scan.CoordinatorFacts;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.PartitionFolders;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One refresh of a materialized view. It computes as little as gives the same rows as computing all. */
public final class ViewRefresh {
    private final ConnectorSession session;
    private final PinnedTables tables;
    private final PinnedTables.PinnedTable storage;
    private final StoredView view;
    private final long began = System.currentTimeMillis();
    private final Optional<RefreshRecord> last;
    private final Set<RefreshRecord.UsedView> views = new LinkedHashSet<>();
    private final Optional<SourceChanges> changes;
    private TupleDomain<HudiColumnHandle> sourceRows = TupleDomain.all();
    private TupleDomain<ColumnReference> staleRows = TupleDomain.all();
    private boolean complete;

    public ViewRefresh(
            ConnectorSession session, PinnedTables tables, CoordinatorFacts facts, PinnedTables.PinnedTable storage) {
        this.session = session;
        this.tables = tables;
        this.storage = storage;
        this.view = StoredView.of(storage.snapshot()).orElseThrow();
        this.last = RefreshRecord.of(storage.snapshot());
        this.complete = !ViewShape.mayVary(view.sql()) && !HudiSessionProperties.readOptimized(session);
        ViewFreshness freshness = new ViewFreshness(session, tables);
        this.changes = last.filter(record -> record.complete()
                        && complete
                        && record.sources().size() == 1
                        && freshness.usesSameViews(record))
                .flatMap(record -> freshness.changes(record.sources().getFirst()));
        // A mask on the partition column would give the view other values than the folders have.
        changes.filter(source -> last.orElseThrow().views().isEmpty()
                        && !tables.opener().accessPolicy().hasRules()
                        && StoredView.of(source.table().snapshot()).isEmpty())
                .ifPresent(source -> narrowToPartitions(source, facts));
    }

    private void narrowToPartitions(SourceChanges source, CoordinatorFacts facts) {
        Snapshot snapshot = source.table().snapshot();
        PartitionFolders folders = new PartitionFolders(
                snapshot,
                facts.of(session, snapshot).files(),
                source.table().entry().partitioning());
        Map<String, Integer> separable = ViewShape.separableColumns(view);
        for (ColumnReference column : WritePartitioning.routingColumns(snapshot.definition())) {
            Optional.ofNullable(separable.get(column.toString()))
                    .map(position -> storage.snapshot()
                            .definition()
                            .column(view.columns().get(position).name()))
                    .filter(stored -> TrinoTypes.of(stored.type()).equals(TrinoTypes.of(column.type())))
                    .ifPresent(stored -> source.changedValues(column, folders).ifPresent(values -> {
                        sourceRows = sourceRows.intersect(
                                TupleDomain.withColumnDomains(Map.of(HudiColumnHandle.of(column), values)));
                        staleRows = staleRows.intersect(TupleDomain.withColumnDomains(Map.of(stored, values)));
                    }));
        }
    }

    /** Returns the scan of a table that the view's query names, with only the partitions that have to be read. */
    public HudiTableHandle narrow(HudiTableHandle table) {
        complete &= table.scan().period().isEmpty();
        return changes.filter(source -> source.table().entry().name().equals(table.name()))
                        .isEmpty()
                ? table
                : table.with(table.pushdown().withFilter(sourceRows, List.of(), false));
    }

    public void uses(SchemaTableName name, ConnectorViewDefinition definition) {
        views.add(RefreshRecord.UsedView.of(name, definition));
        complete &= !ViewShape.mayVary(definition.getOriginalSql());
    }

    /** Notes that the rows depend on something of which no commit tells. */
    public void untracked() {
        complete = false;
    }

    /** Returns the commits whose rows alone have to be read and added, given that the query treats each row by itself. */
    public Optional<HistoryRange> addedRows() {
        return changes.filter(source -> complete && sources().equals(List.of(source.table())) && source.onlyAdds())
                .map(SourceChanges::range);
    }

    /** Returns the view's rows that the query computes anew. */
    public TupleDomain<ColumnReference> staleRows() {
        return staleRows;
    }

    private List<PinnedTables.PinnedTable> sources() {
        return tables.used().stream()
                .filter(table -> !table.entry().name().equals(storage.entry().name()))
                .toList();
    }

    /** Returns what the commit records. It fails if another refresh has committed meanwhile. */
    public Map<String, String> record(LockedTable locked) {
        if (!RefreshRecord.of(locked.snapshot()).equals(last)) {
            throw locked.table().conflict("another refresh has finished first");
        }
        List<RefreshRecord.Source> sources = new ArrayList<>();
        for (PinnedTables.PinnedTable table : sources()) {
            Cursor cursor = SourceChanges.lastCursor(table.snapshot());
            // No cursor stands for a snapshot that has a commit beyond one that is still pending.
            complete &= cursor.equals(Cursor.START)
                    || new Cursors(table.snapshot())
                            .settled().stream().anyMatch(write -> write.cursor().equals(cursor));
            SchemaTableName name = table.entry().name();
            sources.add(new RefreshRecord.Source(
                    name.getSchemaName(),
                    name.getTableName(),
                    table.entry().location().toString(),
                    cursor.toString()));
            // The rows of a view that this one reads are those of that view's own sources.
            RefreshRecord.of(table.snapshot()).ifPresent(inner -> {
                sources.addAll(inner.sources());
                views.addAll(inner.views());
                complete &= inner.complete();
            });
        }
        return new RefreshRecord(
                        RefreshRecord.VERSION, began, view.fingerprint(), sources, List.copyOf(views), complete)
                .asExtraMetadata();
    }
}
