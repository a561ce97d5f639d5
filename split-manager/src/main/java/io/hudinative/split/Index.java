/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import static java.util.Locale.ENGLISH;

/** The indexes that a session can switch off. */
public enum Index {
    FILES_INDEX("List files from the metadata table"),
    COLUMN_STATS("Skip file slices by the metadata table's column statistics"),
    RECORD_INDEX("Find record keys through the record index, which assumes that keys are unique");

    private final String description;

    Index(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    public String label() {
        return name().toLowerCase(ENGLISH);
    }
}
