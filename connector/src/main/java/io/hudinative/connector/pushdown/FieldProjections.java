/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.trino.plugin.base.projection.ApplyProjectionUtil;
import io.trino.plugin.base.projection.ApplyProjectionUtil.ProjectedColumnRepresentation;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns references to struct fields into columns of their own, so that the rest of the struct is never read. */
public final class FieldProjections {
    private FieldProjections() {}

    public static Optional<ProjectionApplicationResult<ConnectorTableHandle>> push(
            HudiTableHandle whole, List<ConnectorExpression> projections, Map<String, ColumnHandle> assignments) {
        HudiTableHandle table = whole.with(whole.pushdown()
                .withColumns(assignments.values().stream()
                        .map(column ->
                                ((HudiColumnHandle) column).column().root().name())
                        .collect(toImmutableSet())));
        Map<ConnectorExpression, ProjectedColumnRepresentation> references = projections.stream()
                .flatMap(projection -> ApplyProjectionUtil.extractSupportedProjectedColumns(projection).stream())
                .distinct()
                .collect(toImmutableMap(
                        expression -> expression, ApplyProjectionUtil::createProjectedColumnRepresentation));
        if (references.values().stream().allMatch(ProjectedColumnRepresentation::isVariable)) {
            List<Assignment> same = assignments.entrySet().stream()
                    .map(column -> new Assignment(
                            column.getKey(), column.getValue(), table.types().of((HudiColumnHandle) column.getValue())))
                    .toList();
            return table.equals(whole)
                    ? Optional.empty()
                    : Optional.of(new ProjectionApplicationResult<>(table, projections, same, false));
        }
        Map<HudiColumnHandle, Assignment> columns = new LinkedHashMap<>();
        Map<ConnectorExpression, Variable> variables = new HashMap<>();
        references.forEach((expression, reference) -> {
            HudiColumnHandle column =
                    (HudiColumnHandle) assignments.get(reference.getVariable().getName());
            for (int field : reference.getDereferenceIndices()) {
                column = HudiColumnHandle.of(
                        column.column().child(column.column().type().fields().get(field)));
            }
            Assignment assignment = columns.computeIfAbsent(
                    column, added -> new Assignment(added + "#" + columns.size(), added, expression.getType()));
            variables.put(expression, new Variable(assignment.getVariable(), expression.getType()));
        });
        List<ConnectorExpression> rewritten = projections.stream()
                .map(projection -> ApplyProjectionUtil.replaceWithNewVariables(projection, variables))
                .toList();
        return Optional.of(new ProjectionApplicationResult<>(table, rewritten, List.copyOf(columns.values()), false));
    }
}
