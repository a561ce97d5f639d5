/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import com.google.common.collect.Range;
import io.hudinative.format.type.EpochUnits;
import java.time.LocalDate;
import java.time.ZoneOffset;

/**
 * How far a file's label of microseconds is believed in a column that the table declares in milliseconds. From Hudi
 * 0.14.1 to 1.0, Hudi Streamer stored milliseconds under that label. Every other writer's label is right.
 */
public enum MicrosLabel {
    /** The table was created after the fault was fixed, or its schema is Spark's and no commit is Streamer's. */
    RIGHT,
    /**
     * Streamer may have written some of the values. Only those that make an everyday time as milliseconds are taken so.
     * As microseconds they would lie within weeks of 1 January 1970.
     */
    DOUBTFUL,
    /** Streamer writes the table, so every value that can be milliseconds is. */
    WRONG;

    private static final Range<Long> EVERYDAY = years(1900, 2200);
    // Warehouses use the first and the last year for "since always" and "until further notice".
    private static final Range<Long> FIRST_YEAR = years(0, 1);
    private static final Range<Long> LAST_YEAR = years(9999, 9999);

    private static Range<Long> years(int first, int last) {
        return Range.closedOpen(startOf(first), startOf(last + 1));
    }

    private static long startOf(int year) {
        return LocalDate.of(year, 1, 1).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
    }

    /**
     * Returns the lesser doubt that applies to a file with a value too large for milliseconds. Its label is right for
     * that value, but its other values may have been copied from an older file.
     */
    public MicrosLabel besideTrueMicros() {
        return this == WRONG ? DOUBTFUL : RIGHT;
    }

    public boolean isMillis(long value) {
        return switch (this) {
            case RIGHT -> false;
            case DOUBTFUL -> EVERYDAY.contains(value) || FIRST_YEAR.contains(value) || LAST_YEAR.contains(value);
            case WRONG -> EpochUnits.mayBeMillis(value);
        };
    }
}
