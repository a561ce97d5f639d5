/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import io.hudinative.adapter.SplitProcessor;
import io.hudinative.adapter.TableFunction;
import io.hudinative.connector.catalog.TableColumns;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.table.FairPool;
import io.hudinative.connector.table.FunctionArguments;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.table.TableRights;
import io.hudinative.connector.transaction.HudiTransactions;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.function.table.TableFunctionProcessorProvider;
import io.trino.spi.type.Type;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * {@code system.validate}: one row for each way in which a table's metadata, indexes or replicas disagree with its
 * files.
 */
public final class ValidateFunction extends TableFunction implements FunctionProvider {
    private final HudiTransactions transactions;
    private final TableOpener tables;
    private final HudiSessionProperties sessionProperties;

    public record Handle(SchemaTableName table) implements ConnectorTableFunctionHandle {}

    @Inject
    public ValidateFunction(
            HudiTransactions transactions, TableOpener tables, HudiSessionProperties sessionProperties) {
        super(
                "validate",
                FunctionArguments.specifications(),
                new ReturnTypeSpecification.DescribedTable(Descriptor.descriptor(
                        Finding.COLUMNS, Collections.<Type>nCopies(Finding.COLUMNS.size(), VARCHAR))),
                "The ways in which a table's metadata, indexes and replicas disagree with its files");
        this.transactions = transactions;
        this.tables = tables;
        this.sessionProperties = sessionProperties;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl access) {
        SchemaTableName name = new FunctionArguments(arguments).table();
        TableRights.checkCanDescribe(access, name);
        PinnedTables.PinnedTable table = transactions.tables(transaction).get(session, name);
        List<HudiColumnHandle> columns = TableColumns.handles(
                        table.entry(), table.snapshot().definition())
                .stream()
                .filter(column -> column.hidden().isEmpty())
                .toList();
        TableRights.checkCanRead(access, name, columns, "system.validate");
        return TableFunctionAnalysis.builder().handle(new Handle(name)).build();
    }

    @Override
    public TableFunctionProcessorProvider getTableFunctionProcessorProvider(ConnectorTableFunctionHandle function) {
        return SplitProcessor.provider((session, split) -> {
            ValidationSplit part = (ValidationSplit) split;
            return new ValidationProcessor(
                    tables.services().merging().of(FairPool.Owner.of(session, part.location())),
                    part,
                    () -> open(session, part));
        });
    }

    private Validation open(ConnectorSession session, ValidationSplit split) {
        ReadOptions options = sessionProperties.readOptions(session);
        TableAccess table = tables.access(session, Location.of(split.location()), split.route());
        // The node's cache would hide what has happened to a file since it was read.
        Snapshot snapshot = SnapshotLoader.latest(table)
                .orElseThrow(() -> table.missing(TableProperties.PATH))
                .withCache(new SharedCache(options.mergeMemoryBytes()));
        ReadContext context =
                ReadContext.unaccounted(snapshot, options, tables.services().payloads());
        return new Validation(snapshot, context, split);
    }
}
