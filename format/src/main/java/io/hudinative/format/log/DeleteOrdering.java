/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.util.List;

/** The ordering value of a delete block's entry, in whichever form its writer chose. */
public sealed interface DeleteOrdering {
    /** No value, or the int 0: the delete wins however late it is. */
    enum Plain implements DeleteOrdering {
        PLAIN
    }

    /** A boolean, an integer, a date in days, or a time in the column's own unit. */
    record Whole(long value) implements DeleteOrdering {}

    record Micros(long value) implements DeleteOrdering {}

    record Floating(double value) implements DeleteOrdering {
        /** Through text, as Hudi widens a float column's values. */
        static Floating of(float value) {
            return new Floating(Double.parseDouble(Float.toString(value)));
        }
    }

    record Decimal(BigDecimal value) implements DeleteOrdering {}

    record Bytes(Slice value) implements DeleteOrdering {}

    /** One value per ordering field. */
    record Several(List<DeleteOrdering> values) implements DeleteOrdering {}
}
