/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.trino.plugin.base.expression.ConnectorExpressions.extractVariables;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.NullableValue;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells whether a row with some known values may pass a scan's filter. */
public final class FilterEvaluator {

    private final ConnectorExpressionEvaluator evaluator;

    @Inject
    public FilterEvaluator(ConnectorExpressionEvaluator evaluator) {
        this.evaluator = evaluator;
    }

    /** Returns a test of the known values, or empty if the filter names none of the known columns. */
    public Optional<Predicate<Map<ColumnHandle, NullableValue>>> prepare(
            ConnectorSession session, Constraint constraint, Predicate<ColumnHandle> known) {
        Map<String, ColumnHandle> variables = Maps.filterValues(constraint.getAssignments(), known::test);
        if (extractVariables(constraint.getExpression()).stream()
                .map(Variable::getName)
                .noneMatch(variables::containsKey)) {
            return Optional.empty();
        }
        ConnectorExpressionEvaluator.Prepared condition = evaluator.prepare(session, constraint.getExpression());
        return Optional.of(values -> {
            Map<String, NullableValue> bindings = ImmutableMap.copyOf(
                    Maps.transformValues(Maps.filterValues(variables, values::containsKey), values::get));
            return !(condition.tryEvaluate(bindings)
                            instanceof ConnectorExpressionEvaluator.EvaluationResult.Value result)
                    || Boolean.TRUE.equals(result.value());
        });
    }
}
