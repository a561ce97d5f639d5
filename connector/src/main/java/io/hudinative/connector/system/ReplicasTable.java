/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.time.InstantTime;
import io.hudinative.region.ReplicatedTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.TypeManager;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code "t$replicas"}: one row per region. It takes no snapshot, since it matters most when none can be had. */
final class ReplicasTable extends TableReport {
    static final String SUFFIX = "replicas";

    private final Optional<ReplicatedTable> replicated;

    private ReplicasTable(SchemaTableName table, Optional<ReplicatedTable> replicated, TypeManager types) {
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
    }

    static Optional<SystemTable> find(
            ConnectorSession session, PinnedTables tables, TypeManager types, SchemaTableName name) {
        TableOpener opener = tables.opener();
        return tables.catalog().open(session, name, entry -> {
            Optional<ReplicatedTable> replicated = opener.replicated(session, entry.location());
            boolean exists = replicated
                    .map(ReplicatedTable::exists)
                    .orElseGet(() -> opener.describe(session, entry.location()).isPresent());
            return exists ? Optional.of(new ReplicasTable(name, replicated, types)) : Optional.empty();
        });
    }

    /** The detail may name a file. */
    @Override
    Optional<List<HudiColumnHandle>> revealedColumns() {
        return Optional.of(List.of(HudiColumnHandle.of(HiddenColumn.PATH)));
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
                        report.detail().orElse(null)));
    }
}
