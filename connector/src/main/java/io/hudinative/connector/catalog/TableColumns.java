/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.hudinative.connector.access.AccessPolicy;
import io.hudinative.connector.config.BundledSessionProperties;
import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lists the columns that a session sees of a table. A partition column that only the metastore has, and the table's own
 * schema lacks, is left out of {@code SELECT *}.
 */
public final class TableColumns {
    private TableColumns() {}

    public static List<HudiColumnHandle> handles(CatalogTable entry, TableDefinition table) {
        List<ColumnReference> extra = entry.partitioning().extraColumns(table.schema());
        Stream<HudiColumnHandle> hidden = HiddenColumn.OF_EVERY_TABLE.stream().map(HudiColumnHandle::of);
        return Stream.concat(
                        Stream.concat(table.columns().stream(), extra.stream()).map(HudiColumnHandle::of), hidden)
                .toList();
    }

    public static List<ColumnReference> partitionColumns(CatalogTable entry, TableDefinition table) {
        List<ColumnReference> extra = entry.partitioning().extraColumns(table.schema());
        return ImmutableList.copyOf(Iterables.concat(table.partitioning().columns(), extra));
    }

    public static List<ColumnMetadata> metadata(
            ConnectorSession session, CatalogTable entry, TableDefinition table, TableOpener opener) {
        SqlTypes types = opener.types();
        AccessPolicy policy = opener.accessPolicy();
        List<ColumnReference> partitionColumns = partitionColumns(entry, table);
        List<ColumnReference> extra = entry.partitioning().extraColumns(table.schema());
        return handles(entry, table).stream()
                .filter(column -> !BundledSessionProperties.hides(session, column.toString()))
                .map(column -> ColumnMetadata.builderFrom(types.metadata(column, entry.columnComments()))
                        .setExtraInfo(
                                Optional.of("partition key").filter(_ -> partitionColumns.contains(column.column())))
                        .setHidden(column.hidden().isPresent()
                                || extra.contains(column.column())
                                || policy.withholds(column.toString())
                                || (opener.writable() && MetaColumns.contains(column.toString())))
                        .setNullable(
                                !opener.writable() || column.column().root().nullable())
                        .build())
                // Trino's MERGE finds a column among the visible ones by its position among all.
                .sorted(comparing(column -> opener.writable() && column.isHidden()))
                .toList();
    }
}
