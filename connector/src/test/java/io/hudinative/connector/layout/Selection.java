/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.layout;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.split.ScanPlanner;
import io.trino.Session;
import io.trino.spi.metrics.Count;
import io.trino.testing.QueryRunner;
import java.util.List;

/** What a condition finds in a table that has an {@code id} column, and how many file slices the scan read. */
record Selection(List<Integer> ids, long slices) {
    static Selection of(String table, String condition) {
        return of(TestLake.trustingSession().build(), TestLake.shared().table(table), condition);
    }

    static Selection of(Session session, String table, String condition) {
        QueryRunner runner = TestLake.shared().runner();
        QueryRunner.MaterializedResultWithPlan run =
                runner.executeWithPlan(session, "SELECT id FROM %s WHERE %s".formatted(table, condition));
        long slices = runner
                .getCoordinator()
                .getQueryManager()
                .getFullQueryInfo(run.queryId())
                .getQueryStats()
                .getOperatorSummaries()
                .stream()
                .map(operator -> operator.getConnectorMetrics().getMetrics().get("plan." + ScanPlanner.SLICES_SELECTED))
                .mapToLong(metric -> metric instanceof Count<?> count ? count.getTotal() : 0)
                .sum();
        return new Selection(
                run.result().getOnlyColumn().map(Integer.class::cast).sorted().toList(), slices);
    }

    /** @param ids separated by spaces, or null for none */
    static Selection expected(String ids, long slices) {
        return new Selection(
                Splitter.on(' ')
                        .omitEmptyStrings()
                        .splitToStream(Strings.nullToEmpty(ids))
                        .map(Integer::valueOf)
                        .toList(),
                slices);
    }
}
