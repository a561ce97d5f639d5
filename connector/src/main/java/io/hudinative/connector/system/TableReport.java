/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.table.TableRights;
import io.hudinative.metadata.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A system table about one Hudi table, which the coordinator computes. The session that its cursor gets lacks the
 * catalog's session properties, so a subclass takes what it needs of them when it is created.
 */
abstract class TableReport implements SystemTable {
    private final ConnectorTableMetadata metadata;
    private final SchemaTableName table;

    TableReport(SchemaTableName table, String suffix, List<ColumnMetadata> columns) {
        this.table = table;
        this.metadata = new ConnectorTableMetadata(
                new SchemaTableName(table.getSchemaName(), table.getTableName() + "$" + suffix), columns);
    }

    static List<ColumnMetadata> texts(String... names) {
        return columns(VARCHAR, names);
    }

    static List<ColumnMetadata> columns(Type type, String... names) {
        return Stream.of(names).map(name -> new ColumnMetadata(name, type)).toList();
    }

    /**
     * Returns the partitions that a constraint allows, for a system table whose first column is the partition's path.
     */
    static List<String> wantedPaths(Snapshot snapshot, TupleDomain<Integer> constraint) {
        Domain wanted = constraint.getDomain(0, VARCHAR);
        return snapshot.partitions().stream()
                .filter(path -> wanted.includesNullableValue(utf8Slice(path)))
                .toList();
    }

    /**
     * Returns the rows, as lists of native values. Rows outside the constraint may be left out, and only the required
     * columns must be right.
     */
    abstract Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns);

    /**
     * Returns the columns of the Hudi table whose values the required columns give away. An empty list stands for
     * figures about all rows, which a row filter forbids. No list is returned if they only describe the table.
     */
    Optional<List<HudiColumnHandle>> revealedColumns(Set<Integer> requiredColumns) {
        return Optional.empty();
    }

    @Override
    public final Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public final ConnectorTableMetadata getTableMetadata() {
        return metadata;
    }

    @Override
    public final RecordCursor cursor(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            TupleDomain<Integer> constraint,
            Set<Integer> requiredColumns,
            ConnectorSplit split,
            ConnectorAccessControl access) {
        revealedColumns(requiredColumns)
                .ifPresentOrElse(
                        columns -> TableRights.checkCanRead(
                                access, table, columns, metadata.getTable().getTableName()),
                        () -> TableRights.checkCanDescribe(access, table));
        Iterable<List<?>> rows = () -> rows(constraint, requiredColumns).iterator();
        return new InMemoryRecordSet(Lists.transform(metadata.getColumns(), ColumnMetadata::getType), rows).cursor();
    }
}
