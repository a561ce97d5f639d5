/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.plugin.base.expression.ConnectorExpressions.extractConjuncts;
import static io.trino.plugin.base.expression.ConnectorExpressions.extractVariables;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.trino.plugin.base.util.JsonUtils;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.FunctionName;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells whether a row with some known values may pass a scan's filter. */
public final class FilterEvaluator {
    private static final FunctionName ENGINE_EXPRESSION = new FunctionName("$engine_expression");

    private final ConnectorExpressionEvaluator evaluator;

    @Inject
    public FilterEvaluator(ConnectorExpressionEvaluator evaluator) {
        this.evaluator = evaluator;
    }

    /** Empty if the filter names none of the known columns. */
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

    /**
     * The filter's conditions of the form {@code (a, b) IN (...)}, as their columns and rows. The engine passes these on only
     * in its own JSON. Whatever else that holds is left alone, and the engine itself decodes the values.
     */
    public Map<List<Variable>, List<Constant>> rowLists(ConnectorSession session, Constraint constraint) {
        Map<List<Variable>, List<Constant>> lists = new HashMap<>();
        for (ConnectorExpression conjunct : extractConjuncts(constraint.getExpression())) {
            if (conjunct instanceof Call call
                    && call.getFunctionName().equals(ENGINE_EXPRESSION)
                    && call.getArguments().getFirst() instanceof Constant payload) {
                Map<String, Variable> variables = Maps.uniqueIndex(extractVariables(call), Variable::getName);
                JsonNode filter = JsonUtils.parseJson(((Slice) payload.getValue()).toStringUtf8(), JsonNode.class);
                boolean several = is(filter, "logical")
                        && filter.path("operator").asText().equals("AND");
                for (JsonNode condition : several ? filter.path("terms") : List.of(filter)) {
                    addRowList(session, condition, variables, lists);
                }
            }
        }
        return lists;
    }

    private void addRowList(
            ConnectorSession session,
            JsonNode condition,
            Map<String, Variable> variables,
            Map<List<Variable>, List<Constant>> lists) {
        JsonNode row = condition.path("value");
        if (!is(condition, "in")
                || !is(row, "row")
                || !Streams.stream(row.path("items")).allMatch(item -> is(item, "reference"))) {
            return;
        }
        List<Variable> fields = Streams.stream(row.path("items"))
                .map(item -> variables.get(item.path("name").asText()))
                .toList();
        Type type = RowType.anonymous(Lists.transform(fields, Variable::getType));
        List<Constant> rows = new ArrayList<>();
        for (JsonNode item : condition.path("valueList")) {
            Call value = new Call(type, ENGINE_EXPRESSION, List.of(new Constant(utf8Slice(item.toString()), VARCHAR)));
            if (!is(item, "constant")
                    || !(evaluator.prepare(session, value).tryEvaluate(Map.of())
                            instanceof ConnectorExpressionEvaluator.EvaluationResult.Value result)) {
                return;
            }
            rows.add(new Constant(result.value(), type));
        }
        lists.put(fields, rows);
    }

    private static boolean is(JsonNode expression, String kind) {
        return expression.path("@type").asText().equals(kind);
    }
}
