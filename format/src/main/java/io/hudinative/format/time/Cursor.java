/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import static java.util.Comparator.comparing;

import java.util.Comparator;

/** A place in the order in which commits became visible. Before table version 8 a commit's two times are the same. */
public record Cursor(InstantTime completed, InstantTime requested) implements Comparable<Cursor> {
    /** Before the table's first commit. */
    public static final Cursor START = new Cursor(InstantTime.of("0"), InstantTime.of("0"));

    private static final Comparator<Cursor> ORDER = comparing(Cursor::completed).thenComparing(Cursor::requested);

    public boolean isBefore(Cursor other) {
        return compareTo(other) < 0;
    }

    public boolean isAfter(Cursor other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(Cursor other) {
        return ORDER.compare(this, other);
    }

    /** As users see and type it. */
    @Override
    public String toString() {
        return equals(START) ? "0" : completed + "_" + requested;
    }
}
