/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.metadata.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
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

    /** With the commits up to an instant that is declared to be in every region. */
    public Snapshot cappedAt(String instant) {
        String subject = "its last_replication_timestamp, " + instant;
        // Without it, this region would show fewer rows than the others.
        if (!CharMatcher.inRange('0', '9').matchesAllOf(instant)
                || (!reaches(timeline, instant)
                        && timeline.find(instant)
                                .filter(found -> found.completed() && !found.write())
                                .isEmpty())) {
            throw unavailable(latest, subject, "this copy of the table has no such instant", "");
        }
        return upTo(instant, subject);
    }

    private Snapshot upTo(String time, String subject) {
        Optional<String> commit = timeline.writes().reversed().stream()
                .map(TimelineInstant::time)
                .filter(write -> write.compareTo(time) <= 0)
                .findFirst();
        if (commit.isEmpty()) {
            throw unavailable(latest, subject, "its active timeline has no commit that early", "");
        }
        boolean savepointed = timeline.savepoints().contains(commit.get())
                && (commit.get().equals(time)
                        || commit.get().compareTo(timeline.committed().archivedBefore()) >= 0);
        if (!savepointed
                && commit.get()
                                .compareTo(new Retention(latest.table(), timeline)
                                        .earliestCommit()
                                        .orElseThrow())
                        < 0) {
            throw unavailable(latest, subject, "the files of that time have been cleaned, or its commits archived", "");
        }
        return latest.restrictTo(write -> write.time().compareTo(time) <= 0);
    }

    static TrinoException cleaned(Snapshot past, CleanedFiles.Loss loss) {
        return unavailable(
                past,
                "instant " + past.timeline().newest().orElse("0"),
                "the cleaner has removed " + loss.path(),
                loss.supersededBy());
    }

    /** @param notBefore an instant that is known to be the earliest usable one at best */
    private static TrinoException unavailable(Snapshot snapshot, String subject, String reason, String notBefore) {
        return new TrinoException(
                HUDI_INSTANT_UNAVAILABLE,
                "Cannot read Hudi table %s as of %s: %s. %s"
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
}
