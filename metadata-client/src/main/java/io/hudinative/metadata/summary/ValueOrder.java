/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static io.trino.spi.function.InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION;
import static io.trino.spi.function.InvocationConvention.InvocationReturnConvention.FAIL_ON_NULL;
import static io.trino.spi.function.InvocationConvention.simpleConvention;

import com.google.common.base.Throwables;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SortOrder;
import java.lang.invoke.MethodHandle;
import java.util.Comparator;

/**
 * Orders one type's values, nulls and NaN included, with the engine's own operators. As a comparator it takes blocks of
 * one position.
 */
public final class ValueOrder implements Comparator<Block> {
    private final MethodHandle ordering;
    private final int sign;

    private ValueOrder(ColumnReference column, SortOrder order, int sign) {
        this.ordering = TrinoTypes.operators()
                .getOrderingOperator(
                        TrinoTypes.of(column.type()),
                        order,
                        simpleConvention(FAIL_ON_NULL, BLOCK_POSITION, BLOCK_POSITION));
        this.sign = sign;
    }

    public static ValueOrder of(ColumnReference column, SortOrder order) {
        return new ValueOrder(column, order, 1);
    }

    /**
     * Returns the order of {@code max}. It differs from {@code DESC}, which puts NaN first, where {@code max} prefers
     * any number.
     */
    static ValueOrder greatestFirst(ColumnReference column) {
        return new ValueOrder(column, SortOrder.ASC_NULLS_FIRST, -1);
    }

    public int compare(Block left, int leftPosition, Block right, int rightPosition) {
        try {
            return sign * Integer.signum((int) ordering.invokeExact(left, leftPosition, right, rightPosition));
        } catch (Throwable e) {
            Throwables.throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }

    @Override
    public int compare(Block left, Block right) {
        return compare(left, 0, right, 0);
    }
}
