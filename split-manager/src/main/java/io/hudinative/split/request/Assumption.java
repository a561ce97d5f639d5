/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.request;

import com.google.common.collect.Sets;
import java.util.Set;

/** What a session may choose to believe unchecked. Without it, an index or a folder is used as far as facts confirm it. */
public enum Assumption {
    RECORD_INDEX_MISSES(
            "Take a key that the record index lacks to be absent from a merge-on-read table. This can lose rows"),
    KEY_COLUMNS(
            "Believe that key columns spell each row's record key and bucket. This loses rows whose key column was changed"),
    UNIQUE_KEYS("Believe that no record key is repeated. This loses the other rows of a repeated key"),
    TIME_FOLDERS(
            "Believe that each row's time lies in its time folder. This loses rows that were kept in their old folder"),
    UUID_TEXT("Prune by a cast of text to uuid. This loses rows whose text has its dashes in unusual places");

    /** The assumptions under which the record index alone finds all rows with a key. */
    public static final Set<Assumption> OF_KEYS = Sets.immutableEnumSet(UNIQUE_KEYS, KEY_COLUMNS, RECORD_INDEX_MISSES);

    private final String description;

    Assumption(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
