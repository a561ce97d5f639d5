/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.function;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

import com.google.inject.Inject;
import io.hudinative.adapter.TableFunction;
import io.hudinative.connector.config.CatalogConfig;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.table.FunctionArguments;
import io.hudinative.connector.transaction.HudiTransactions;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.storage.Locations;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * {@code system.read_table}: the table at a location that the operator has allowed. No rule for a table's name applies
 * to it.
 */
public final class ReadTableFunction extends TableFunction {
    private static final String LOCATION = "LOCATION";

    private final HudiTransactions transactions;
    private final List<Location> allowed;

    @Inject
    public ReadTableFunction(HudiTransactions transactions, CatalogConfig config) {
        super(
                "read_table",
                List.of(FunctionArguments.text(LOCATION).build()),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                "The Hudi table at a location");
        this.transactions = transactions;
        this.allowed = config.getReadTableLocations();
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl access) {
        Location location = parse(new FunctionArguments(arguments).required(LOCATION));
        if (allowed.stream()
                .allMatch(root -> Locations.relativize(root, location).isEmpty())) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    "system.read_table may not read %s. To allow that location, add it to hudi.read-table.allowed-locations"
                            .formatted(location));
        }
        PinnedTables tables = transactions.tables(transaction);
        PinnedTables.PinnedTable pinned = tables.find(session, location)
                .orElseThrow(() -> new TrinoException(
                        TABLE_NOT_FOUND,
                        "There is no Hudi table at %s. Give the folder that holds %s"
                                .formatted(location, TableProperties.PATH)));
        HudiTableHandle table = tables.handle(pinned, Optional.empty(), pinned.readOptimized(session));
        return new FunctionScan(table, FunctionScan.visibleColumns(session, table)).analysis();
    }

    private static Location parse(String text) {
        try {
            return Locations.parse(text);
        } catch (IllegalArgumentException e) {
            throw new TrinoException(INVALID_FUNCTION_ARGUMENT, e.getMessage(), e);
        }
    }
}
