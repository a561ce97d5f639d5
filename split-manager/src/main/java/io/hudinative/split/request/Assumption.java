/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.request;

/** What a scan may take for granted, where checking would cost as much as the index saves. */
public enum Assumption {
    RECORD_INDEX_MISSES(
            "Take a key that the record index lacks to be absent from a merge-on-read table. This can lose rows"),
    KEY_COLUMNS("Use key indexes for filters on key columns, which assumes that no update has changed one"),
    UNIQUE_KEYS("End the search of a file at a key's first row. This loses the other rows of a repeated key"),
    TIME_FOLDERS(
            "Skip folders of other times where there are no statistics, which assumes that no row was kept in its old folder"),
    UUID_TEXT("Prune by a cast of text to uuid, which assumes that the text has its dashes in the usual places");

    private final String description;

    Assumption(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
