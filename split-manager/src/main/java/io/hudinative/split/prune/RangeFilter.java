/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.trino.spi.type.RealType.REAL;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.hudinative.metadata.index.ValueRange;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;

/**
 * Tests whether a filter on a column can match a file with a given minimum and maximum. The domain is prepared once, as
 * a scan tests a million files.
 */
final class RangeFilter {
    private final boolean nullAllowed;
    // These hold the ranges of any type but text. They are sorted, do not overlap, and include both ends.
    private final long[] lows;
    private final long[] highs;
    private final List<Range> texts;

    RangeFilter(Domain domain) {
        this.nullAllowed = domain.isNullAllowed();
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        boolean text = domain.getType().getJavaType() == Slice.class;
        this.texts = text ? ranges : List.of();
        List<Range> numbers = text ? List.of() : ranges;
        this.lows = numbers.stream()
                .mapToLong(range -> range.isLowUnbounded()
                        ? Long.MIN_VALUE
                        : LongMath.saturatedAdd(
                                number(range.getType(), range.getLowBoundedValue()), range.isLowInclusive() ? 0 : 1))
                .toArray();
        this.highs = numbers.stream()
                .mapToLong(range -> range.isHighUnbounded()
                        ? Long.MAX_VALUE
                        : LongMath.saturatedSubtract(
                                number(range.getType(), range.getHighBoundedValue()), range.isHighInclusive() ? 0 : 1))
                .toArray();
    }

    /** Maps a value to a long in the same order. A decimal that is too wide for one is clamped. */
    private static long number(Type type, Object nativeValue) {
        return switch (nativeValue) {
            case Double value -> ValueRange.Doubles.sortable(value);
            case Long bits when type.equals(REAL) -> ValueRange.Doubles.sortable(Float.intBitsToFloat(bits.intValue()));
            case Boolean flag -> flag ? 1 : 0;
            case Int128 wide ->
                wide.getHigh() == wide.getLow() >> 63
                        ? wide.getLow()
                        : wide.isNegative() ? Long.MIN_VALUE : Long.MAX_VALUE;
            default -> (long) nativeValue;
        };
    }

    boolean nullAllowed() {
        return nullAllowed;
    }

    boolean overlaps(long min, long max) {
        int found = Arrays.binarySearch(highs, min);
        int first = found >= 0 ? found : -found - 1;
        return first < lows.length && lows[first] <= max;
    }

    boolean overlaps(Slice min, Slice max) {
        int low = 0;
        int high = texts.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            Range range = texts.get(middle);
            if (!range.isHighUnbounded()
                    && ((Slice) range.getHighBoundedValue()).compareTo(min) < (range.isHighInclusive() ? 0 : 1)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == texts.size()) {
            return false;
        }
        Range first = texts.get(low);
        return first.isLowUnbounded()
                || ((Slice) first.getLowBoundedValue()).compareTo(max) < (first.isLowInclusive() ? 1 : 0);
    }
}
