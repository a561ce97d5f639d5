/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static java.util.Locale.ENGLISH;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.type.Decimals;
import java.util.List;
import java.util.Optional;

/**
 * One aggregate function of a pushed-down aggregation, such as {@code max(fare)}.
 *
 * @param argument is empty for {@code count(*)}
 */
public record Aggregate(Kind kind, Optional<ColumnReference> argument) {
    public static final Aggregate ROWS = new Aggregate(Kind.COUNT, Optional.empty());

    public enum Kind {
        COUNT,
        MIN,
        MAX,
        SUM,
        AVG,
        /** The running sum behind {@link #SUM} and {@link #AVG}, which cannot overflow. No query returns it. */
        TOTAL
    }

    /** Returns the column that holds the function's result. */
    public ColumnReference output() {
        HudiType input = argument.map(ColumnReference::type).orElse(HudiType.STRING);
        HudiType type = switch (kind) {
            case COUNT -> HudiType.of(HudiType.Kind.LONG);
            case MIN, MAX -> input;
            case TOTAL -> HudiType.of(input.kind().floating() ? HudiType.Kind.DOUBLE : HudiType.Kind.BYTES);
            case SUM ->
                switch (input.kind()) {
                    case INT -> HudiType.of(HudiType.Kind.LONG);
                    case DECIMAL -> HudiType.decimal(Decimals.MAX_PRECISION, input.scale());
                    default -> input;
                };
            case AVG ->
                input.kind() == HudiType.Kind.INT || input.kind() == HudiType.Kind.LONG
                        ? HudiType.of(HudiType.Kind.DOUBLE)
                        : input;
        };
        return ColumnReference.of(HudiField.of(toString(), type));
    }

    public boolean extreme() {
        return kind == Kind.MIN || kind == Kind.MAX;
    }

    /** Returns the aggregates that can be put together slice by slice, and from which this one follows. */
    List<Aggregate> parts() {
        return switch (kind) {
            case SUM -> List.of(new Aggregate(Kind.TOTAL, argument));
            case AVG -> List.of(new Aggregate(Kind.TOTAL, argument), new Aggregate(Kind.COUNT, argument));
            default -> List.of(this);
        };
    }

    /** Returns, for a minimum or maximum, the order in which its result comes first and null comes last. */
    public ValueOrder order() {
        ColumnReference column = argument.orElseThrow();
        return kind == Kind.MAX ? ValueOrder.greatestFirst(column) : ValueOrder.of(column, SortOrder.ASC_NULLS_LAST);
    }

    @Override
    public String toString() {
        return "%s(%s)"
                .formatted(
                        kind.name().toLowerCase(ENGLISH),
                        argument.map(ColumnReference::toString).orElse("*"));
    }
}
