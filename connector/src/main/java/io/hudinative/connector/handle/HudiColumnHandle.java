/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.Optional;

/**
 * A column of the table or a field inside one, or else a hidden column.
 *
 * @param widened whether this stands for {@code CAST(column AS bigint)} of an integer column. Trino puts that cast
 *     below {@code sum} and {@code avg}, and offers an aggregation only to a scan that has taken the cast over
 */
public record HudiColumnHandle(ColumnReference column, Optional<HiddenColumn> hidden, boolean widened)
        implements ColumnHandle {
    public static HudiColumnHandle of(ColumnReference column) {
        return new HudiColumnHandle(column, Optional.empty(), false);
    }

    public static HudiColumnHandle of(HiddenColumn hidden) {
        return new HudiColumnHandle(
                ColumnReference.of(HudiField.of(hidden.columnName(), HudiType.STRING)), Optional.of(hidden), false);
    }

    /** Returns the type in which the reader gives the values. {@link SqlTypes} has the type that users see. */
    public Type trinoType() {
        return hidden.map(HiddenColumn::type).orElseGet(() -> TrinoTypes.of(column.type()));
    }

    public HudiColumnHandle asBigint() {
        return new HudiColumnHandle(column, hidden, true);
    }

    public boolean prunable() {
        return hidden.isEmpty() && !widened && !column.type().nested();
    }

    @Override
    public String toString() {
        return column.toString();
    }
}
