/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.hudinative.metadata.region.ReplicaReport;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** {@code "t$replicas"}: one row per region. */
public final class ReplicasTable implements SystemTable {
    public static final String SUFFIX = "$replicas";

    private final ConnectorTableMetadata metadata;
    private final Type intervalType;
    private final Function<ConnectorSession, List<ReplicaReport>> reports;

    public ReplicasTable(
            SchemaTableName name, TypeManager types, Function<ConnectorSession, List<ReplicaReport>> reports) {
        this.intervalType = types.fromSqlType("interval day to second");
        this.reports = reports;
        this.metadata = new ConnectorTableMetadata(
                name,
                List.of(
                        new ColumnMetadata("region", VARCHAR),
                        new ColumnMetadata("location", VARCHAR),
                        new ColumnMetadata("role", VARCHAR),
                        new ColumnMetadata("health", VARCHAR),
                        new ColumnMetadata("newest_whole_instant", VARCHAR),
                        new ColumnMetadata("lag", intervalType),
                        new ColumnMetadata("missing_files", BIGINT),
                        new ColumnMetadata("latency_millis", DoubleType.DOUBLE),
                        new ColumnMetadata("errors", BIGINT),
                        new ColumnMetadata("detail", VARCHAR)));
    }

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return metadata;
    }

    @Override
    public RecordCursor cursor(
            ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
        // InMemoryRecordSet's builder takes no intervals.
        List<List<?>> rows = new ArrayList<>();
        for (ReplicaReport report : reports.apply(session)) {
            rows.add(Arrays.asList(
                    report.region().name(),
                    report.location().toString(),
                    report.primary() ? "primary" : "replica",
                    report.healthy() ? "healthy" : "down",
                    report.newestWholeInstant().orElse(null),
                    report.lag().map(java.time.Duration::toMillis).orElse(null),
                    report.missingFiles().orElse(null),
                    report.health().latencyMillis(),
                    report.health().errors(),
                    report.detail().orElse(null)));
        }
        return new InMemoryRecordSet(Lists.transform(metadata.getColumns(), ColumnMetadata::getType), rows).cursor();
    }
}
