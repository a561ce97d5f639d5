/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.function.Predicate.not;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.connector.config.BundledSessionProperties;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.WritePartitioning;
import io.hudinative.connector.transaction.PendingStatement;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.connector.write.TableCreation;
import io.hudinative.connector.write.WriteHandle;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.ExactKeys;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.writer.commit.RowWrite;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.sink.TaskResult;
import io.hudinative.writer.table.NewTable;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.RowChangeParadigm;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.WriterScalingOptions;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.statistics.ComputedStatistics;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Adds the statements that write rows. A transaction has at most one of them. */
abstract class WritingMetadata extends DefinitionMetadata {
    final PendingStatement pending;

    // Trino asks for the layout of a MERGE's new rows just as for an INSERT's, but only after it has asked for the row
    // id.
    private boolean merging;

    WritingMetadata(MetadataServices services, PinnedTables tables) {
        super(services, tables);
        this.pending = tables.pending();
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode mode) {
        TableCreation creation = creation(session, table);
        try {
            finish(session, begin(session, table, creation.begin(mode == SaveMode.REPLACE)), List.of());
        } catch (TrinoException e) {
            // Trino has looked for the table before, but another statement may have created it since.
            if (mode != SaveMode.IGNORE
                    || !e.getErrorCode().equals(TABLE_ALREADY_EXISTS.toErrorCode())
                    || !creation.isDone()) {
                throw e;
            }
        }
    }

    @Override
    public Optional<ConnectorTableLayout> getNewTableLayout(ConnectorSession session, ConnectorTableMetadata table) {
        NewTable created =
                new TableCreation(statements(session, "creating tables with data"), table, Optional.empty()).created();
        return layout(created.definition(), created.buckets(), false);
    }

    @Override
    public WriterScalingOptions getNewTableWriterScalingOptions(
            ConnectorSession session, SchemaTableName name, Map<String, Object> properties) {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    public ConnectorOutputTableHandle beginCreateTable(
            ConnectorSession session,
            ConnectorTableMetadata table,
            Optional<ConnectorTableLayout> layout,
            RetryMode retries,
            boolean replace) {
        checkNoRetries(retries);
        return begin(session, table, creation(session, table).begin(replace));
    }

    private TableCreation creation(ConnectorSession session, ConnectorTableMetadata table) {
        tables.feeds().checkTarget(table.getTable());
        return new TableCreation(statements(session, "creating tables"), table, Optional.empty());
    }

    final WriteHandle begin(ConnectorSession session, ConnectorTableMetadata table, TableCreation.Begun creation) {
        return begin(
                session,
                table.getTable(),
                creation.location(),
                creation.write(),
                Lists.transform(table.getColumns(), ColumnMetadata::getName),
                creation.publish());
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishCreateTable(
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics) {
        finish(session, (WriteHandle) table, fragments);
        return Optional.empty();
    }

    @Override
    public Optional<ConnectorTableLayout> getInsertLayout(ConnectorSession session, ConnectorTableHandle table) {
        writers.checkEnabled("inserts");
        PinnedTables.PinnedTable pinned = tables.get(session, name(table));
        Snapshot snapshot = pinned.snapshot();
        boolean meetsRows = merging
                || (!snapshot.definition().keys().fields().isEmpty()
                        && HudiSessionProperties.insertMode(session) != WriteMode.OVERWRITE
                        && snapshot.commits().stream()
                                .anyMatch(commit ->
                                        commit.metadata().allWrites().findAny().isPresent()));
        return layout(snapshot.definition(), pinned.bucketOptions(), meetsRows);
    }

    /** @param meetsRows whether new rows can change stored ones. If not, any number of sinks may write to one partition */
    private static Optional<ConnectorTableLayout> layout(
            TableDefinition table, Optional<BucketOptions> buckets, boolean meetsRows) {
        if (meetsRows || buckets.isPresent()) {
            return Optional.of(WritePartitioning.ofInserts(table, buckets));
        }
        return Optional.of(Lists.transform(WritePartitioning.routingColumns(table), ColumnReference::toString))
                .filter(not(List::isEmpty))
                .map(ConnectorTableLayout::new);
    }

    @Override
    public WriterScalingOptions getInsertWriterScalingOptions(ConnectorSession session, ConnectorTableHandle table) {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    public ConnectorInsertTableHandle beginInsert(
            ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retries) {
        checkNoRetries(retries);
        PinnedTables.PinnedTable pinned = target(session, table, "inserts");
        ManagedTable managed = writers.manage(session, pinned);
        WriteMode mode = insertMode(session);
        WriteRules.of(pinned.snapshot()).checkInserts(mode, pinned.bucketOptions());
        boolean upserts = mode == WriteMode.UPSERT
                && !pinned.snapshot().definition().keys().fields().isEmpty();
        String operation = mode == WriteMode.OVERWRITE ? "INSERT_OVERWRITE" : upserts ? "UPSERT" : "INSERT";
        return begin(
                session,
                name(table),
                pinned.entry().location(),
                RowWrite.change(managed, pinned.snapshot(), mode, operation, pinned.bucketOptions()),
                Lists.transform(columns, ColumnHandle::toString),
                () -> {});
    }

    private WriteMode insertMode(ConnectorSession session) {
        WriteMode mode = HudiSessionProperties.insertMode(session);
        if (!tables.opener().accessPolicy().insertsOnlyAdd()) {
            return mode;
        }
        if (mode == WriteMode.OVERWRITE) {
            throw new AccessDeniedException(
                    "An INSERT cannot overwrite rows under access control, unless the catalog has hudi.allow-replacing-inserts. Use DELETE or MERGE");
        }
        return WriteMode.STRICT;
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle table,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics) {
        finish(session, (WriteHandle) table, fragments);
        return Optional.empty();
    }

    @Override
    public RowChangeParadigm getRowChangeParadigm(ConnectorSession session, ConnectorTableHandle table) {
        return RowChangeParadigm.CHANGE_ONLY_UPDATED_COLUMNS;
    }

    @Override
    public ColumnHandle getMergeRowIdColumnHandle(ConnectorSession session, ConnectorTableHandle table) {
        Snapshot snapshot = target(session, table, "modifying table rows").snapshot();
        merging = true;
        return HudiColumnHandle.of(ExactKeys.holdIn(snapshot) ? HiddenColumn.UNIQUE_ROW_ID : HiddenColumn.ROW_ID);
    }

    @Override
    public Optional<ConnectorPartitioningHandle> getUpdateLayout(ConnectorSession session, ConnectorTableHandle table) {
        PinnedTables.PinnedTable pinned = tables.get(session, name(table));
        return Optional.of(WritePartitioning.ofUpdates(pinned.snapshot().definition(), pinned.bucketOptions()));
    }

    @Override
    public ConnectorMergeTableHandle beginMerge(
            ConnectorSession session,
            ConnectorTableHandle table,
            Map<Integer, Collection<ColumnHandle>> cases,
            RetryMode retries) {
        checkNoRetries(retries);
        PinnedTables.PinnedTable pinned = target(session, table, "modifying table rows");
        Map<Integer, Set<String>> assigned = Map.copyOf(Maps.transformValues(
                cases, columns -> columns.stream().map(ColumnHandle::toString).collect(toImmutableSet())));
        assigned.values().stream()
                .flatMap(Set::stream)
                .filter(name -> MetaColumns.contains(name) || name.startsWith("$"))
                .findFirst()
                .ifPresent(name -> {
                    throw new TrinoException(NOT_SUPPORTED, "Cannot update the hidden column " + name);
                });
        List<String> columns = visibleColumns(session, table);
        RowWrite write = RowWrite.change(
                writers.manage(session, pinned), pinned.snapshot(), WriteMode.MERGE, "UPSERT", pinned.bucketOptions());
        return new WriteHandle.Merge(
                (HudiTableHandle) table,
                begin(session, name(table), pinned.entry().location(), write, columns, () -> {}),
                assigned);
    }

    @Override
    public void finishMerge(
            ConnectorSession session,
            ConnectorMergeTableHandle table,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics) {
        finish(session, ((WriteHandle.Merge) table).write(), fragments);
    }

    @Override
    public void truncateTable(ConnectorSession session, ConnectorTableHandle table) {
        PinnedTables.PinnedTable pinned = target(session, table, "truncating tables");
        RowWrite write = RowWrite.overwrite(writers.manage(session, pinned), pinned.snapshot());
        finish(session, begin(session, name(table), pinned.entry().location(), write, List.of(), () -> {}), List.of());
    }

    /** Trino calls this before it reports a failure, whereas it rolls a transaction back in the background. */
    @Override
    public void cleanupQuery(ConnectorSession session) {
        pending.end();
    }

    final List<String> visibleColumns(ConnectorSession session, ConnectorTableHandle table) {
        return getTableMetadata(session, table).getColumns().stream()
                .filter(not(ColumnMetadata::isHidden))
                .map(ColumnMetadata::getName)
                .toList();
    }

    /** Returns the table that a statement changes. A statement that saw only part of its rows or columns would damage the rest. */
    final PinnedTables.PinnedTable target(ConnectorSession session, ConnectorTableHandle handle, String action) {
        writers.checkEnabled(action);
        HudiTableHandle table = (HudiTableHandle) handle;
        tables.feeds().checkTarget(table.name());
        PinnedTables.PinnedTable pinned = tables.get(session, table.name());
        if (table.scan().period().isPresent()
                || (table.readOptimized() && pinned.snapshot().properties().mergeOnRead())) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot write to a past version of %s, or to its read-optimized view".formatted(table.name()));
        }
        table.definition().columns().stream()
                .map(ColumnReference::toString)
                .filter(column -> !MetaColumns.contains(column) && BundledSessionProperties.hides(session, column))
                .findFirst()
                .ifPresent(column -> {
                    throw new TrinoException(
                            NOT_SUPPORTED,
                            "Cannot write to %s while columns_to_hide hides its column %s"
                                    .formatted(table.name(), column));
                });
        WriteRules.of(pinned.snapshot()).checkFiles();
        return pinned;
    }

    private WriteHandle begin(
            ConnectorSession session,
            SchemaTableName name,
            Location location,
            RowWrite write,
            List<String> columns,
            Runnable publish) {
        return begin(
                session,
                name,
                location,
                write,
                columns,
                new Extras(
                        locked -> tables.feeds()
                                .record(locked, write.plan().base().isEmpty()),
                        TupleDomain.none(),
                        publish));
    }

    /** The arguments of {@link RowWrite#finish} that do not come from the sinks, and what follows the commit. */
    record Extras(
            Function<LockedTable, Map<String, String>> notes, TupleDomain<ColumnReference> removed, Runnable publish) {}

    final WriteHandle begin(
            ConnectorSession session,
            SchemaTableName name,
            Location location,
            RowWrite write,
            List<String> columns,
            Extras extras) {
        boolean existing = write.plan().base().isPresent() || write.plan().action() == Action.REPLACECOMMIT;
        pending.begin(write::abort, fragments -> {
            write.finish(
                    writers.coordinator(session),
                    fragments.stream().map(TaskResult::decode).toList(),
                    extras.notes(),
                    extras.removed());
            extras.publish().run();
            if (existing) {
                writers.afterWrite(session, write.table(), write.plan().properties());
            }
            return Map.of();
        });
        if (existing) {
            // From now on a replace sees the pending write, and gives way.
            statements(session, "writing").checkNamed(name, location, write.table());
        }
        return new WriteHandle(
                name,
                writers.primary(location).toString(),
                write.plan(),
                List.copyOf(columns),
                tables.opener().types(),
                tables.opener().accessPolicy().hasRules());
    }

    final void finish(ConnectorSession session, WriteHandle write, Collection<Slice> fragments) {
        write.guard(session.getQueryId(), () -> {
            pending.finish(fragments);
            return write;
        });
    }

    /** A failed attempt could go on writing after the commit, and its files would then count as committed. */
    static void checkNoRetries(RetryMode retries) {
        if (retries != RetryMode.NO_RETRIES) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Writes to Hudi tables cannot be retried by Trino. Set the session property retry_policy to NONE");
        }
    }
}
