/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import static java.util.Locale.ENGLISH;

/** The columns that a written table can have. {@link Columns} says which it has, and of what types. */
public enum Column {
    ID,
    PART,
    /** The ordering field. */
    TS,
    QUANTITY,
    RATIO,
    NAME,
    PRICE,
    DUE,
    SEEN,
    /** A struct, whose one field holds the value. */
    PLACE,
    NOTE,
    SCORE;

    public static final String NESTED_FIELD = "code";

    public String fieldName() {
        return name().toLowerCase(ENGLISH);
    }

    /** Returns whether the column is neither the key, the partition nor the ordering field. */
    public boolean payload() {
        return this != ID && this != PART && this != TS;
    }

    public boolean nested() {
        return this == PLACE;
    }
}
