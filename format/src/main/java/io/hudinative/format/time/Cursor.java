/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import static java.util.Comparator.comparing;

import java.util.Comparator;

/**
 * A position in the order in which a table's commits became visible, such as how far a reader of changes has got.
 *
 * <p>Commits are ordered by completion time, because a commit that starts first may finish last. Tables before version
 * 8 record no completion time, so there both times are the requested time.
 */
public record Cursor(InstantTime completed, InstantTime requested) implements Comparable<Cursor> {
    /** The position before the table's first commit. */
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

    /** Returns the form that users see and type, such as {@code 20261225134130091_20261225134125035}. */
    @Override
    public String toString() {
        return equals(START) ? "0" : completed + "_" + requested;
    }
}
