/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.type.BigintType.BIGINT;

import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.trino.plugin.base.projection.ApplyProjectionUtil;
import io.trino.plugin.base.projection.ApplyProjectionUtil.ProjectedColumnRepresentation;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.StandardFunctions;
import io.trino.spi.expression.Variable;
import io.trino.spi.type.IntegerType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns references to struct fields into columns of their own, so that the rest of the struct is never read. It does
 * the same with the cast of an integer to bigint, which would keep a {@code sum} from being pushed down.
 */
public final class FieldProjections {
    private FieldProjections() {}

    public static Optional<ProjectionApplicationResult<ConnectorTableHandle>> push(
            HudiTableHandle whole, List<ConnectorExpression> projections, Map<String, ColumnHandle> assignments) {
        HudiTableHandle table = whole.with(whole.pushdown()
                .withColumns(assignments.values().stream()
                        .map(column ->
                                ((HudiColumnHandle) column).column().root().name())
                        .collect(toImmutableSet())));
        Map<ConnectorExpression, HudiColumnHandle> references = new LinkedHashMap<>();
        for (ConnectorExpression projection : projections) {
            widened(table, projection, assignments)
                    .ifPresentOrElse(
                            column -> references.put(projection, column),
                            () -> ApplyProjectionUtil.extractSupportedProjectedColumns(projection)
                                    .forEach(reference -> references.put(reference, columnOf(reference, assignments))));
        }
        if (references.keySet().stream().allMatch(Variable.class::isInstance)) {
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
        references.forEach((expression, column) -> {
            Assignment assignment = columns.computeIfAbsent(
                    column, added -> new Assignment(added + "#" + columns.size(), added, expression.getType()));
            variables.put(expression, new Variable(assignment.getVariable(), expression.getType()));
        });
        List<ConnectorExpression> rewritten = projections.stream()
                .map(projection -> variables.containsKey(projection)
                        ? variables.get(projection)
                        : ApplyProjectionUtil.replaceWithNewVariables(projection, variables))
                .toList();
        return Optional.of(new ProjectionApplicationResult<>(table, rewritten, List.copyOf(columns.values()), false));
    }

    private static HudiColumnHandle columnOf(ConnectorExpression expression, Map<String, ColumnHandle> assignments) {
        ProjectedColumnRepresentation reference = ApplyProjectionUtil.createProjectedColumnRepresentation(expression);
        HudiColumnHandle column =
                (HudiColumnHandle) assignments.get(reference.getVariable().getName());
        for (int field : reference.getDereferenceIndices()) {
            column = HudiColumnHandle.of(
                    column.column().child(column.column().type().fields().get(field)));
        }
        return column;
    }

    /**
     * Keys and partition columns keep their casts. They are rarely summed, but joined on, where the engine's own
     * handling prunes best.
     */
    private static Optional<HudiColumnHandle> widened(
            HudiTableHandle table, ConnectorExpression projection, Map<String, ColumnHandle> assignments) {
        if (table.scan() instanceof Scan.SnapshotScan
                && projection instanceof Call cast
                && cast.getFunctionName().equals(StandardFunctions.CAST_FUNCTION_NAME)
                && cast.getType().equals(BIGINT)
                && cast.getArguments().getFirst() instanceof Variable variable
                && variable.getType().equals(IntegerType.INTEGER)) {
            return Optional.of(columnOf(variable, assignments))
                    .filter(column -> column.prunable()
                            && !table.isPartitionColumn(column.column())
                            && !table.definition().keys().fields().contains(column.column()))
                    .map(HudiColumnHandle::asBigint);
        }
        return Optional.empty();
    }
}
