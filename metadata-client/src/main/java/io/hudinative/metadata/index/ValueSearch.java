/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import io.hudinative.metadata.type.ColumnReference;
import io.trino.spi.predicate.Domain;

/**
 * Has a worker find the rows that hold the values which the filter lists for a key column, where no index has placed them.
 * It gives the same rows as a scan.
 *
 * @param mapped whether a file that is asked again may have its map of that column kept
 */
public record ValueSearch(ColumnReference column, boolean mapped) {
    public static final int MAX_VALUES = 1_000_000;

    /** Whether a search can take the domain. */
    public static boolean lists(Domain domain) {
        return !domain.isNullAllowed()
                && domain.getType().isOrderable()
                && domain.getValues().getRanges().getRangeCount() <= MAX_VALUES
                && domain.getValues().isDiscreteSet();
    }
}
