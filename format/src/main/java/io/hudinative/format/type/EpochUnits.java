/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.type;

/** Tells the unit of a timestamp from its size, where writers' labels cannot be trusted. */
public final class EpochUnits {
    /** The end of the year 9999. As microseconds it is a day in January 1978. */
    public static final long MAX_MILLIS = 253_402_300_799_999L;

    private EpochUnits() {}

    public static boolean mayBeMillis(long value) {
        return value >= -MAX_MILLIS && value <= MAX_MILLIS;
    }
}
