/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.filesystem.tracing.FileSystemAttributes.FILE_LOCATION;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.sdk.trace.data.SpanData;
import io.trino.Session;
import io.trino.execution.QueryInfo;
import io.trino.operator.OperatorStats;
import io.trino.spi.metrics.Count;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** A query's rows, with what it asked of storage and what its scans counted. */
public record QueryTrace(List<MaterializedRow> rows, List<FileOperation> operations, List<OperatorStats> operators) {
    /**
     * @param kind the file system's method
     * @param path below the table's folder
     */
    public record FileOperation(String kind, String path) {
        public boolean data() {
            return !path.startsWith(".hoodie");
        }

        @Override
        public String toString() {
            return kind + " " + path;
        }
    }

    /** No other query may run meanwhile. */
    public static QueryTrace of(QueryRunner runner, Session session, String sql) {
        QueryRunner.MaterializedResultWithPlan result = runner.executeWithPlan(session, sql);
        List<FileOperation> operations = runner.getSpans().stream()
                .filter(span -> span.getAttributes().get(FILE_LOCATION) != null)
                .map(QueryTrace::operation)
                .toList();
        Supplier<QueryInfo> info =
                () -> runner.getCoordinator().getQueryManager().getFullQueryInfo(result.queryId());
        assertEventually(() -> assertThat(info.get().isFinalQueryInfo()).isTrue());
        return new QueryTrace(
                result.result().getMaterializedRows(),
                operations,
                info.get().getQueryStats().getOperatorSummaries());
    }

    /** The base and log files that it opened. */
    public Set<String> dataFiles() {
        return operations.stream()
                .filter(operation -> operation.data() && operation.kind().equals("newInput"))
                .map(FileOperation::path)
                .collect(toImmutableSet());
    }

    public List<String> listedFolders() {
        return operations.stream()
                .filter(operation -> operation.kind().startsWith("list"))
                .map(FileOperation::path)
                .toList();
    }

    public long count(String metric) {
        return operators.stream()
                .map(operator -> operator.getConnectorMetrics().getMetrics().get(metric))
                .filter(Objects::nonNull)
                .mapToLong(count -> ((Count<?>) count).getTotal())
                .sum();
    }

    public long splits() {
        return operators.stream()
                .filter(operator -> operator.getOperatorType().contains("Scan"))
                .mapToLong(OperatorStats::getTotalDrivers)
                .sum();
    }

    /** The part of a location in the warehouse that follows the schema's and the table's folders. */
    public static String belowTable(String location) {
        return location.replaceFirst("^local:///warehouse/[^/]+/[^/]+/?", "");
    }

    private static FileOperation operation(SpanData span) {
        return new FileOperation(
                span.getName().substring(span.getName().indexOf('.') + 1),
                belowTable(span.getAttributes().get(FILE_LOCATION)));
    }
}
