/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import io.airlift.slice.Slice;
import io.hudinative.adapter.Engine;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.procedure.ProcedureRun;
import io.hudinative.connector.procedure.TableProcedure;
import io.hudinative.connector.scan.WorkerAffinity;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.prune.PartitionPruner;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.BeginTableExecuteResult;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.RetryMode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Adds {@code ALTER TABLE ... EXECUTE}. */
abstract class ProcedureMetadata extends WritingMetadata {
    private final WorkerAffinity workers;

    private TableProcedure procedure;
    private HudiTableHandle target;

    ProcedureMetadata(MetadataServices services, PinnedTables tables) {
        super(services, tables);
        this.workers = services.workers();
    }

    @Override
    public Optional<ConnectorTableExecuteHandle> getTableHandleForExecute(
            ConnectorSession session,
            ConnectorAccessControl access,
            ConnectorTableHandle table,
            String name,
            Map<String, Object> arguments,
            RetryMode retries) {
        writers.checkEnabled("table procedures");
        checkNoRetries(retries);
        target = (HudiTableHandle) table;
        procedure = TableProcedure.parse(name, arguments);
        // Trino's file-based rules let everyone run every table procedure.
        Engine.checkCanRewrite(access, target.name());
        if (procedure instanceof TableProcedure.EnableWrites
                || procedure instanceof TableProcedure.CreateIndex
                || procedure instanceof TableProcedure.DropIndex) {
            access.checkCanSetTableProperties(null, target.name(), Map.of());
        }
        if (procedure instanceof TableProcedure.CreateIndex || procedure instanceof TableProcedure.RollBack) {
            // Both can build the record index, whose error for a repeated key shows the key.
            Engine.checkCanSelect(
                    access,
                    target.name(),
                    target.definition().keys().fields().stream()
                            .map(key -> key.root().name().toLowerCase(ENGLISH))
                            .collect(toImmutableSet()));
        }
        return Optional.of(new TableProcedure.Handle(target.name(), name));
    }

    @Override
    public BeginTableExecuteResult<ConnectorTableExecuteHandle, ConnectorTableHandle> beginTableExecute(
            ConnectorSession session, ConnectorTableExecuteHandle handle, ConnectorTableHandle source) {
        HudiTableHandle table = (HudiTableHandle) source;
        if (!table.pushdown().predicate().isAll()
                && !(procedure instanceof TableProcedure.Compact || procedure instanceof TableProcedure.Optimize)) {
            throw new TrinoException(NOT_SUPPORTED, "Only compact and optimize take a WHERE");
        }
        if (!table.enforcesWholeFilter()) {
            throw new TrinoException(
                    NOT_SUPPORTED, "The WHERE of a procedure can only compare partition columns with values");
        }
        // Trino calls this method for an EXPLAIN too, which must not drop an index or change a lock.
        pending.plan(() -> begin(session, table));
        return new BeginTableExecuteResult<>(handle, table.with(new Scan.ServiceScan()));
    }

    @Override
    protected Map<String, Long> finishProcedure(
            ConnectorSession session, ConnectorTableExecuteHandle handle, Collection<Slice> fragments) {
        return target.errors(session).guard(() -> pending.finish(fragments));
    }

    private List<ConnectorSplit> begin(ConnectorSession session, HudiTableHandle table) {
        PinnedTables.PinnedTable pinned = tables.get(session, table.name());
        Function<Snapshot, List<String>> partitions = snapshot -> PartitionPruner.create(
                        new PartitionFolders(
                                snapshot,
                                facts.of(session, snapshot).files(),
                                pinned.entry().partitioning()),
                        pinned.request(session, table))
                .retain(snapshot.partitions());
        ProcedureRun.Begun begun = table.errors(session)
                .guard(() -> new ProcedureRun(
                                session,
                                writers,
                                statements(session, "table procedures").catalog(),
                                workers,
                                pinned)
                        .begin(procedure, partitions));
        pending.begin(begun.abort(), _ -> {
            try {
                return begun.finish().get();
            } finally {
                // A rollback that fails may have taken effect.
                if (procedure instanceof TableProcedure.RollBack) {
                    statements(session, "rolling back").recordColumns(pinned);
                }
            }
        });
        return List.copyOf(begun.splits());
    }
}
