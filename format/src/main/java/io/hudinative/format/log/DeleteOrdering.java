/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.util.List;

/**
 * The ordering value of an entry in a delete block, in the form that its writer chose. When a table merges by event
 * time, a delete takes effect only if this value is not less than that of the row's ordering field.
 */
public sealed interface DeleteOrdering {
    /** The delete has no ordering value, or the int 0, which Hudi treats alike. It removes the row unconditionally. */
    enum Plain implements DeleteOrdering {
        PLAIN
    }

    /** A boolean, an integer, a date in days, or a time in the column's own unit. */
    record Whole(long value) implements DeleteOrdering {}

    /** A timestamp in microseconds since the epoch. */
    record Micros(long value) implements DeleteOrdering {}

    record Floating(double value) implements DeleteOrdering {
        /** Widens a float through its text, as Hudi does for a float column. So 0.1f becomes 0.1, not 0.10000000149. */
        static Floating of(float value) {
            return new Floating(Double.parseDouble(Float.toString(value)));
        }
    }

    record Decimal(BigDecimal value) implements DeleteOrdering {}

    record Bytes(Slice value) implements DeleteOrdering {}

    /** The values of a table with several ordering fields, one for each. */
    record Several(List<DeleteOrdering> values) implements DeleteOrdering {}
}
