/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import io.trino.spi.block.Block;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.StandardFunctions;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A condition that holds only where an expression has one of some values. For example, {@code year(c) > 2025} has the
 * subject {@code year(c)} and the values above 2025.
 */
record Comparison(ConnectorExpression subject, ValueSet values) {
    private static final Map<String, String> MIRRORED = Map.of(
            "$equal", "$equal",
            "$identical", "$identical",
            "$not_equal", "$not_equal",
            "$less_than", "$greater_than",
            "$less_than_or_equal", "$greater_than_or_equal");

    static Optional<Comparison> of(ConnectorExpression condition) {
        if (!(condition instanceof Call call)
                || call.getFunctionName().getCatalogSchema().isPresent()
                || call.getArguments().size() < 2) {
            return Optional.empty();
        }
        String operator = call.getFunctionName().getName();
        List<ConnectorExpression> arguments = call.getArguments();
        // The engine spells f(x) > 1 as 1 < f(x).
        if (arguments.getFirst() instanceof Constant
                && (MIRRORED.containsKey(operator) || operator.equals("contains"))) {
            operator = MIRRORED.getOrDefault(operator, "$in");
            arguments = arguments.reversed();
        }
        ConnectorExpression subject = arguments.getFirst();
        Type type = subject.getType();
        if (!isTotallyOrdered(type)) {
            return Optional.empty();
        }
        if (operator.equals("$in")) {
            return items(arguments.getLast(), type)
                    .map(items -> new Comparison(subject, ValueSet.copyOf(type, values(items))));
        }
        String name = operator;
        return constants(arguments.subList(1, arguments.size()), type)
                .filter(operands -> values(operands).size() == operands.size())
                .flatMap(operands -> allowed(name, type, operands))
                .map(values -> new Comparison(subject, values));
    }

    /** Returns the items of an array, if the array or each of its items is a constant. */
    static Optional<List<Constant>> items(ConnectorExpression array, Type type) {
        if (array instanceof Constant constant
                && constant.getValue() instanceof Block items
                && array.getType().equals(new ArrayType(type))) {
            return Optional.of(IntStream.range(0, items.getPositionCount())
                    .mapToObj(position -> new Constant(TypeUtils.readNativeValue(type, items, position), type))
                    .toList());
        }
        return array instanceof Call list
                        && list.getFunctionName().equals(StandardFunctions.ARRAY_CONSTRUCTOR_FUNCTION_NAME)
                ? constants(list.getArguments(), type)
                : Optional.empty();
    }

    /** Returns the constants' values without null and NaN, which equal nothing. */
    static List<?> values(List<Constant> constants) {
        return constants.stream()
                .filter(constant -> constant.getValue() != null
                        && !TypeUtils.isFloatingPointNaN(constant.getType(), constant.getValue()))
                .map(Constant::getValue)
                .toList();
    }

    private static Optional<ValueSet> allowed(String operator, Type type, List<Constant> operands) {
        // NaN differs from every number, but lies in no range.
        if (operator.equals("$not_equal") && !type.equals(DoubleType.DOUBLE) && !type.equals(RealType.REAL)) {
            return Optional.of(ValueSet.of(type, operands.getFirst().getValue()).complement());
        }
        return range(operator, type, operands).map(ValueSet::ofRanges);
    }

    private static Optional<Range> range(String operator, Type type, List<Constant> operands) {
        Constant first = operands.getFirst();
        return Optional.ofNullable(
                switch (operator) {
                    case "$equal", "$identical" -> Range.equal(type, first.getValue());
                    case "$less_than" -> Range.lessThan(type, first.getValue());
                    case "$less_than_or_equal" -> Range.lessThanOrEqual(type, first.getValue());
                    case "$greater_than" -> Range.greaterThan(type, first.getValue());
                    case "$greater_than_or_equal" -> Range.greaterThanOrEqual(type, first.getValue());
                    case "$between" ->
                        Range.greaterThanOrEqual(type, first.getValue())
                                .intersect(Range.lessThanOrEqual(
                                        type, operands.getLast().getValue()))
                                .orElse(null);
                    default -> null;
                });
    }

    /** Returns the expressions as constants, or empty unless all of them are constants of the type. */
    static Optional<List<Constant>> constants(List<ConnectorExpression> expressions, Type type) {
        return expressions.stream()
                        .allMatch(expression -> expression instanceof Constant
                                && expression.getType().equals(type))
                ? Optional.of(expressions.stream().map(Constant.class::cast).toList())
                : Optional.empty();
    }

    /** Whether all values of the type can be put in ranges. A row or an array that holds a null has no order. */
    static boolean isTotallyOrdered(Type type) {
        return type.isOrderable() && !(type instanceof RowType || type instanceof ArrayType);
    }
}
