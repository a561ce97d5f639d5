/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import static java.util.Comparator.comparing;
import static java.util.Locale.ENGLISH;

import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import java.util.List;
import java.util.Set;

/**
 * The part of a table's history that a time travel query or a change feed reads.
 *
 * @param after the range holds the commits after this cursor
 * @param until the last commit of the range. Under {@link Kind#AS_OF}, only its requested time counts
 * @param archived the range's commits that are no longer on the active timeline
 */
public record HistoryRange(Kind kind, Cursor after, Cursor until, ArchivedCommits archived) {
    public enum Kind {
        /** A snapshot of the commits that were requested by the range's end. */
        AS_OF,
        /** A snapshot of the commits that had completed by the range's end. */
        AT_CURSOR,
        INCREMENTAL,
        CHANGES,
        /** Each row of the snapshot at the range's end, as an insert. A consumer begins so where the earlier commits are gone. */
        LOAD;

        public boolean snapshot() {
            return this == AS_OF || this == AT_CURSOR;
        }
    }

    /** A set of archived commits: the listed instants, and every instant that lies strictly between the two bounds. */
    public record ArchivedCommits(Set<InstantTime> instants, InstantTime after, InstantTime before) {
        static final ArchivedCommits NONE = of(Set.of());

        static ArchivedCommits of(Set<InstantTime> instants) {
            return new ArchivedCommits(Set.copyOf(instants), InstantTime.BEGINNING, InstantTime.BEGINNING);
        }

        static ArchivedCommits between(InstantTime after, InstantTime before) {
            return new ArchivedCommits(Set.of(), after, before);
        }

        public boolean exist() {
            return !instants.isEmpty() || after.isBefore(before);
        }
    }

    static HistoryRange asOf(InstantTime instant) {
        return new HistoryRange(Kind.AS_OF, Cursor.START, new Cursor(instant, instant), ArchivedCommits.NONE);
    }

    /** Returns the table as it was at the end of this range. */
    public Snapshot snapshotOf(Snapshot latest) {
        return latest.restrictTo(write -> kind == Kind.AS_OF
                ? !write.time().isAfter(until.requested())
                : !write.cursor().isAfter(until));
    }

    /** Returns the range's commits that are on the active timeline, in the order in which they completed. */
    public List<Commit> commitsOf(Snapshot end) {
        return end.commits().stream()
                .filter(commit -> commit.instant().cursor().isAfter(after))
                .sorted(comparing(commit -> commit.instant().cursor()))
                .toList();
    }

    @Override
    public String toString() {
        return kind.snapshot()
                ? "as of " + (kind == Kind.AS_OF ? until.requested() : until)
                : "%s after %s until %s".formatted(kind.name().toLowerCase(ENGLISH), after, until);
    }
}
