/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.metadata.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static java.time.ZoneOffset.UTC;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import io.hudinative.metadata.timeline.PendingWrites;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/** A table's earlier snapshots. An instant is named and ordered by its requested time. */
public final class TimeTravel {
    private final Snapshot latest;
    private final Timeline timeline;

    public TimeTravel(Snapshot latest) {
        this.latest = latest;
        this.timeline = latest.timeline();
    }

    /** Whether the timeline has got as far as the instant. */
    public static boolean reaches(Timeline timeline, String instant) {
        return timeline.newest().orElse("").compareTo(instant) >= 0;
    }

    /** The period of the snapshot that a commit left. */
    public Period atCommit(String instant) {
        String subject = "as of instant " + quoted(instant);
        Optional<TimelineInstant> found = timeline.find(instant).filter(TimelineInstant::write);
        if (found.isEmpty() || (found.get().completed() && !timeline.committed().contains(instant))) {
            throw unavailable(latest, subject, "its active timeline has no such commit", "");
        }
        if (!found.get().completed()) {
            throw unavailable(latest, subject, "that commit is still pending", "");
        }
        return settledUpTo(instant, subject);
    }

    /** @param localZone that of the writers, unless the timeline is in UTC */
    public Period atMoment(Instant moment, ZoneId localZone) {
        String time = TimelineInstant.format(moment, latest.properties().utcTimeline() ? UTC : localZone);
        return settledUpTo(time, "as of %s, its instant %s".formatted(moment, time));
    }

    /** With the commits up to an instant that is declared to be in every region. */
    public Snapshot cappedAt(String instant) {
        String subject = "up to its last_replication_timestamp " + quoted(instant);
        boolean present = reaches(timeline, instant)
                || timeline.find(instant)
                        .filter(found -> found.completed() && !found.write())
                        .isPresent();
        // Without it, this region would show fewer rows than the others.
        if (!present || !CharMatcher.inRange('0', '9').matchesAllOf(instant)) {
            throw unavailable(latest, subject, "this copy of the table has no such instant", "");
        }
        return upTo(instant, subject).snapshotOf(latest);
    }

    /** An answer that a pending commit would change later is no answer about the past. */
    private Period settledUpTo(String time, String subject) {
        new PendingWrites(latest.table(), timeline)
                .firstAfter("")
                .filter(pending -> pending.compareTo(time) <= 0)
                .ifPresent(pending -> {
                    throw unavailable(
                            latest,
                            subject,
                            "commit %s is still pending, so only the instants before it are settled".formatted(pending),
                            "");
                });
        return upTo(time, subject);
    }

    private Period upTo(String time, String subject) {
        String commit = timeline.writes().reversed().stream()
                .map(TimelineInstant::time)
                .filter(write -> write.compareTo(time) <= 0)
                .findFirst()
                .orElseThrow(() -> unavailable(latest, subject, "its active timeline has no commit that early", ""));
        // After a savepoint, archived commits may be missing from the timeline.
        boolean savepointed = timeline.savepoints().contains(commit)
                && (commit.equals(time) || commit.compareTo(timeline.committed().archivedBefore()) >= 0);
        if (!savepointed
                && commit.compareTo(new Retention(latest.table(), timeline)
                                .earliestCommit()
                                .orElseThrow())
                        < 0) {
            throw unavailable(latest, subject, "the files of that time have been cleaned, or its commits archived", "");
        }
        return Period.asOf(commit);
    }

    static TrinoException cleaned(Snapshot past, CleanedFiles.Loss loss) {
        return unavailable(
                past,
                past.timeline().newest().map("as of instant "::concat).orElse("before its active commits"),
                "the cleaner has removed " + loss.path(),
                loss.supersededBy());
    }

    /** @param notBefore an instant that is known to be the earliest usable one at best */
    static TrinoException unavailable(Snapshot snapshot, String subject, String reason, String notBefore) {
        return new TrinoException(
                HUDI_INSTANT_UNAVAILABLE,
                "Cannot read Hudi table %s %s: %s. %s"
                        .formatted(
                                snapshot.table().storage().location(),
                                subject,
                                reason,
                                new Retention(snapshot.table(), snapshot.timeline())
                                        .earliestCommit()
                                        .map(earliest -> "The earliest usable instant is "
                                                + Comparators.max(earliest, notBefore))
                                        .orElse("It has no commit yet")));
    }

    static String quoted(String typed) {
        return "'" + CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(typed, 60, "..."), '?') + "'";
    }
}
