/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static io.trino.plugin.base.expression.ConnectorExpressions.extractConjuncts;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.split.request.ExpressionCondition;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.Domain;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds conditions such as {@code lower(city) = 'oslo'}. Hudi can keep statistics of such a function's results for each
 * file, in an expression index, and these can then prune.
 */
final class ExpressionConditions {
    private static final Map<String, String> ALIASES = Map.of("substr", "substring", "day_of_month", "day");

    private ExpressionConditions() {}

    static List<ExpressionCondition> of(Constraint constraint) {
        return extractConjuncts(constraint.getExpression()).stream()
                .flatMap(conjunct -> Comparison.of(conjunct).stream())
                .flatMap(comparison -> condition(comparison, constraint.getAssignments()).stream())
                .toList();
    }

    private static Optional<ExpressionCondition> condition(
            Comparison comparison, Map<String, ColumnHandle> assignments) {
        if (!(comparison.subject() instanceof Call function)
                || function.getFunctionName().getCatalogSchema().isPresent()
                || function.getArguments().isEmpty()
                || !(function.getArguments().getFirst() instanceof Variable variable)
                || !(assignments.get(variable.getName()) instanceof HudiColumnHandle column)
                || column.hidden().isPresent()
                || !(function.getType().equals(VARCHAR) || function.getType().equals(BIGINT))) {
            return Optional.empty();
        }
        String name = function.getFunctionName().getName();
        List<ConnectorExpression> all = function.getArguments();
        return Comparison.constants(all.subList(1, all.size()), BIGINT)
                .filter(constants -> constants.stream().allMatch(constant -> constant.getValue() != null))
                .map(constants -> new ExpressionCondition(
                        column.column(),
                        ALIASES.getOrDefault(name, name),
                        Lists.transform(constants, argument -> (Long) argument.getValue()),
                        Domain.create(comparison.values(), false)));
    }
}
