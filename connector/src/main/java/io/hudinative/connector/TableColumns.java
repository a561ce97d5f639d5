/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The columns that a session sees of a table. */
public final class TableColumns {
    private TableColumns() {}

    public static List<HudiColumnHandle> handles(TableDefinition table) {
        return Stream.concat(
                        table.columns().stream().map(HudiColumnHandle::of),
                        Arrays.stream(HiddenColumn.values()).map(HudiColumnHandle::of))
                .toList();
    }

    public static List<ColumnMetadata> metadata(ConnectorSession session, CatalogTable entry, TableDefinition table) {
        return handles(table).stream()
                .filter(column -> !BundledSessionProperties.hides(session, column.toString()))
                .map(column -> ColumnMetadata.builderFrom(column.metadata(entry.columnComments()))
                        .setExtraInfo(extraInfo(column, table))
                        .build())
                .toList();
    }

    private static Optional<String> extraInfo(HudiColumnHandle column, TableDefinition table) {
        boolean partitionKey = table.partitioning().columns().contains(column.column());
        return partitionKey ? Optional.of("partition key") : Optional.empty();
    }
}
