/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Suppliers;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.catalog.RevealedColumns;
import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.time.InstantTime;
import io.hudinative.region.ReplicatedTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.TypeManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** {@code "t$replicas"}: one row per region. It takes no snapshot, as it must work when no region can give one. */
final class ReplicasTable extends TableReport {
    static final String SUFFIX = "replicas";

    private final Optional<ReplicatedTable> replicated;
    // A detail may name a file, whose path shows the values of these columns. If they are unknown, no detail is shown.
    private final Supplier<Optional<List<HudiColumnHandle>>> inPaths;

    private ReplicasTable(
            SchemaTableName table,
            Optional<ReplicatedTable> replicated,
            Supplier<Optional<List<HudiColumnHandle>>> inPaths,
            TypeManager types) {
        super(
                table,
                SUFFIX,
                List.of(
                        new ColumnMetadata("region", VARCHAR),
                        new ColumnMetadata("location", VARCHAR),
                        new ColumnMetadata("role", VARCHAR),
                        new ColumnMetadata("health", VARCHAR),
                        new ColumnMetadata("newest_whole_instant", VARCHAR),
                        new ColumnMetadata("lag", types.fromSqlType("interval day to second")),
                        new ColumnMetadata("missing_files", BIGINT),
                        new ColumnMetadata("latency_millis", DoubleType.DOUBLE),
                        new ColumnMetadata("errors", BIGINT),
                        new ColumnMetadata("detail", VARCHAR)));
        this.replicated = replicated;
        this.inPaths = Suppliers.memoize(inPaths::get);
    }

    static Optional<SystemTable> find(
            ConnectorSession session, PinnedTables tables, TypeManager types, SchemaTableName name) {
        TableOpener opener = tables.opener();
        return tables.catalog().open(session, name, entry -> {
            Optional<ReplicatedTable> replicated = opener.replicated(session, entry.location());
            boolean exists = replicated
                    .map(ReplicatedTable::exists)
                    .orElseGet(() -> opener.describe(session, entry.location()).isPresent());
            return exists
                    ? Optional.of(
                            new ReplicasTable(name, replicated, () -> columnsInPaths(session, opener, entry), types))
                    : Optional.empty();
        });
    }

    private static Optional<List<HudiColumnHandle>> columnsInPaths(
            ConnectorSession session, TableOpener opener, CatalogTable entry) {
        if (!opener.accessPolicy().hasRules()) {
            return Optional.of(List.of());
        }
        try {
            return opener.describe(session, entry.location()).map(table -> RevealedColumns.byPaths(entry, table, true));
        } catch (TrinoException _) {
            // The other columns must still say why the table cannot be read.
            return Optional.empty();
        }
    }

    /** Requires the right to see paths and partition values, because the {@code detail} column may name a file. */
    @Override
    Optional<List<HudiColumnHandle>> revealedColumns(Set<Integer> requiredColumns) {
        List<HudiColumnHandle> columns = new ArrayList<>(List.of(HudiColumnHandle.of(HiddenColumn.PATH)));
        inPaths.get().ifPresent(columns::addAll);
        return Optional.of(columns);
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        return replicated.map(ReplicatedTable::report).orElse(List.of()).stream()
                .map(report -> Arrays.asList(
                        report.region().name(),
                        report.location().toString(),
                        report.primary() ? "primary" : "replica",
                        report.healthy() ? "healthy" : "down",
                        report.newestWholeInstant().map(InstantTime::text).orElse(null),
                        report.lag().map(Duration::toMillis).orElse(null),
                        report.missingFiles().orElse(null),
                        report.health().latencyMillis(),
                        report.health().errors(),
                        report.detail().filter(_ -> inPaths.get().isPresent()).orElse(null)));
    }
}
