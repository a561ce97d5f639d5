/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.split.statistics.StatisticsEstimator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Gives the optimizer its estimates for the scans of one transaction. */
final class ScanStatistics {
    private final PinnedTables tables;
    // The optimizer asks about one scan many times.
    private final Map<HudiTableHandle, TableStatistics> estimates = new ConcurrentHashMap<>();

    ScanStatistics(PinnedTables tables) {
        this.tables = tables;
    }

    TableStatistics of(ConnectorSession session, HudiTableHandle table) {
        return !(table.scan() instanceof Scan.HistoryScan) && HudiSessionProperties.statistics(session)
                ? estimates.computeIfAbsent(table, _ -> table.errors(session).guard(() -> estimate(session, table)))
                : TableStatistics.empty();
    }

    private TableStatistics estimate(ConnectorSession session, HudiTableHandle table) {
        PinnedTables.PinnedTable pinned = tables.get(session, table);
        if (table.scan() instanceof Scan.AggregateScan scan) {
            int groups = scan.aggregation().groups().isEmpty()
                    ? 1
                    : pinned.snapshot().partitions().size();
            return TableStatistics.builder().setRowCount(Estimate.of(groups)).build();
        }
        Predicate<ColumnReference> used = column -> table.pushdown().columns().stream()
                .allMatch(names -> names.contains(column.root().name()));
        TableStatistics.Builder statistics = TableStatistics.builder();
        StatisticsEstimator.estimate(pinned.snapshot(), pinned.request(session, table), used)
                .ifPresent(found -> {
                    statistics.setRowCount(Estimate.of(found.rows()));
                    found.columns().forEach((column, of) -> {
                        HudiColumnHandle handle = HudiColumnHandle.of(column);
                        statistics.setColumnStatistics(
                                handle, permitted(table.types().withZone(handle, of)));
                        if (column.type().kind() == HudiType.Kind.INT) {
                            statistics.setColumnStatistics(handle.asBigint(), permitted(of));
                        }
                    });
                });
        return statistics.build();
    }

    private ColumnStatistics permitted(ColumnStatistics column) {
        return tables.opener().accessPolicy().withholdsRanges()
                ? new ColumnStatistics(
                        column.getNullsFraction(),
                        column.getDistinctValuesCount(),
                        column.getDataSize(),
                        Optional.empty())
                : column;
    }
}
