/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static java.util.Locale.ENGLISH;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.trino.spi.connector.SortOrder;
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
        MAX
    }

    /** Returns the column that holds the function's result. */
    public ColumnReference output() {
        HudiType type = kind == Kind.COUNT
                ? HudiType.of(HudiType.Kind.LONG)
                : argument.orElseThrow().type();
        return ColumnReference.of(HudiField.of(toString(), type));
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
