/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import com.google.common.collect.Comparators;
import io.airlift.slice.Slice;
import java.util.Optional;

/**
 * What one file's statistics say about one column.
 *
 * @param bounds empty where they are absent or not to be trusted, which never means that all values are null
 * @param valueCount with the nulls
 * @param countedOnce whether the counts are proven not to be a sum. Hudi adds up the records that it has of one file,
 *     and has two if an index was built while that file's commit completed
 */
public record ValueRange(
        Optional<Bounds> bounds, long valueCount, long nullCount, Precision precision, boolean countedOnce) {
    /** A range that allows no conclusion: it has no bounds, and claims both a null and a value. */
    static final ValueRange UNKNOWN = new ValueRange(Optional.empty(), 2, 1, Precision.NONE, false);

    /**
     * How much of a range is exact enough to answer an aggregate from. Bounds that are present are always good enough
     * for pruning.
     */
    public enum Precision {
        NONE,
        VALUE_COUNT,
        /** Both counts are exact, and both bounds are values that occur in the file. */
        ALL
    }

    public sealed interface Bounds {}

    /**
     * Bounds as Trino holds the values: booleans as 0 and 1, dates as days, timestamps as microseconds, and decimals
     * unscaled.
     */
    public record Numbers(long min, long max) implements Bounds {}

    public record Texts(Slice min, Slice max) implements Bounds {}

    public record Doubles(double min, double max) implements Bounds {
        /**
         * Hudi takes a row group that has a NaN to range from 0 to 0, so only bounds that leave out zero cover the
         * file.
         */
        boolean proven() {
            return min <= max && (min > 0 || max < 0);
        }

        /** A number that sorts as the value does. */
        public static long sortable(double value) {
            long bits = Double.doubleToLongBits(value);
            return bits ^ (bits >> 63 >>> 1);
        }
    }

    ValueRange withoutBounds() {
        return new ValueRange(Optional.empty(), valueCount, nullCount, precision, countedOnce);
    }

    /** Combines two ranges of one file, as a log has after an append. */
    ValueRange widen(ValueRange other) {
        if (valueCount == 0 || other.valueCount == 0) {
            return valueCount == 0 ? other : this;
        }
        Optional<Bounds> union = Optional.empty();
        if (bounds.orElse(null) instanceof Numbers left && other.bounds.orElse(null) instanceof Numbers right) {
            union = Optional.of(new Numbers(Math.min(left.min(), right.min()), Math.max(left.max(), right.max())));
        } else if (bounds.orElse(null) instanceof Texts left && other.bounds.orElse(null) instanceof Texts right) {
            union = Optional.of(
                    new Texts(Comparators.min(left.min(), right.min()), Comparators.max(left.max(), right.max())));
        }
        return new ValueRange(union, valueCount + other.valueCount, nullCount + other.nullCount, Precision.NONE, false);
    }
}
