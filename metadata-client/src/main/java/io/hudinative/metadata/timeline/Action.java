/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import java.util.Optional;

/**
 * The kinds of action on a table's timeline. A compaction, a log compaction and a clustering have their own names only
 * while pending, and complete as a commit, a deltacommit and a replacecommit.
 */
public enum Action {
    COMMIT,
    DELTACOMMIT,
    REPLACECOMMIT,
    COMPACTION,
    LOGCOMPACTION,
    CLUSTERING,
    CLEAN,
    ROLLBACK,
    RESTORE,
    SAVEPOINT,
    INDEXING;

    static Optional<Action> parse(String label) {
        return Enums.getIfPresent(Action.class, label.toUpperCase(ENGLISH)).toJavaUtil();
    }

    public boolean writesData() {
        return switch (this) {
            case COMMIT, DELTACOMMIT, REPLACECOMMIT, COMPACTION, LOGCOMPACTION, CLUSTERING -> true;
            case CLEAN, ROLLBACK, RESTORE, SAVEPOINT, INDEXING -> false;
        };
    }

    /** Returns the name as the timeline's files spell it, such as {@code deltacommit}. */
    public String label() {
        return name().toLowerCase(ENGLISH);
    }
}
