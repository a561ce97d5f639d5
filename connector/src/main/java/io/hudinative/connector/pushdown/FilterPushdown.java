/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import io.hudinative.connector.config.BundledSessionProperties;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ExpressionCondition;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Pushes into a scan all parts of a filter that can prune. The engine keeps all that the scan does not enforce. */
public final class FilterPushdown {
    private FilterPushdown() {}

    public static Optional<ConstraintApplicationResult<ConnectorTableHandle>> push(
            ConnectorSession session, HudiTableHandle table, Constraint constraint) {
        if (table.scan() instanceof Scan.SummaryScan) {
            return Optional.empty();
        }
        ImpliedDomains implied = new ImpliedDomains(
                constraint.getAssignments(),
                session.getTimeZoneKey().getZoneId(),
                HudiSessionProperties.assumptions(session).contains(Assumption.UUID_TEXT));
        TupleDomain<HudiColumnHandle> summary = constraint.getSummary().transformKeys(HudiColumnHandle.class::cast);
        List<TupleDomain<HudiColumnHandle>> domains = new ArrayList<>(List.of(
                table.pushdown().predicate(),
                summary.filter((column, _) -> column.prunable()),
                implied.of(constraint.getExpression())));
        summary.getDomains()
                .orElse(Map.of())
                .forEach((column, domain) -> domains.add(ImpliedDomains.ofStruct(column, domain)));

        List<ExpressionCondition> expressions = Stream.concat(
                        table.pushdown().expressions().stream(), ExpressionConditions.of(constraint).stream())
                .distinct()
                .toList();
        HudiTableHandle filtered = table.with(table.pushdown()
                .withFilter(
                        TupleDomain.intersect(domains),
                        expressions,
                        BundledSessionProperties.partitionFilterRequired(session)
                                && testsPartitions(table, constraint)));
        TupleDomain<ColumnHandle> remaining =
                constraint.getSummary().filter((column, _) -> !table.enforces((HudiColumnHandle) column));
        return filtered.equals(table)
                ? Optional.empty()
                : Optional.of(
                        new ConstraintApplicationResult<>(filtered, remaining, constraint.getExpression(), false));
    }

    private static boolean testsPartitions(HudiTableHandle table, Constraint constraint) {
        return ConnectorExpressions.extractConjuncts(constraint.getExpression()).stream()
                .map(ConnectorExpressions::extractVariables)
                .anyMatch(variables -> !variables.isEmpty()
                        && variables.stream()
                                .allMatch(variable -> table.enforces((HudiColumnHandle)
                                        constraint.getAssignments().get(variable.getName()))));
    }
}
