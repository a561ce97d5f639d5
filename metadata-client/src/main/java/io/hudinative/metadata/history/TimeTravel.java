/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import static io.hudinative.metadata.snapshot.InstantErrors.quoted;
import static io.hudinative.metadata.snapshot.InstantErrors.unavailable;

import com.google.common.base.CharMatcher;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.time.Moment;
import io.hudinative.metadata.snapshot.InstantErrors;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.PendingWrites;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Resolves time travel to one of a table's earlier snapshots. A commit is named and ordered by the time at which it was
 * requested, not by when it completed.
 */
public final class TimeTravel {
    private final Snapshot latest;
    private final Timeline timeline;

    public TimeTravel(Snapshot latest) {
        this.latest = latest;
        this.timeline = latest.timeline();
    }

    /** Whether the timeline has got as far as the instant. */
    public static boolean reaches(Timeline timeline, InstantTime instant) {
        return timeline.newest().orElse(InstantTime.BEGINNING).compareTo(instant) >= 0;
    }

    /** Resolves {@code FOR VERSION AS OF '<instant>'}. */
    public HistoryRange atCommit(String typed) {
        InstantTime instant = InstantTime.of(typed);
        String subject = "as of instant " + quoted(typed);
        Optional<TimelineInstant> found = timeline.find(instant).filter(TimelineInstant::write);
        if (found.isEmpty() || (found.get().completed() && !timeline.committed().contains(instant))) {
            throw unavailable(latest, subject, "its active timeline has no such commit");
        }
        if (!found.get().completed()) {
            throw unavailable(latest, subject, "that commit is still pending");
        }
        return settledUpTo(instant, subject);
    }

    /** Resolves {@code FOR TIMESTAMP AS OF} to the commits that were requested by that moment. */
    public HistoryRange atMoment(Instant moment, TimelineClock clock) {
        String subject = "as of " + moment;
        Predicate<TimelineInstant> begun = write -> requestedBy(moment, write, clock, subject);
        List<TimelineInstant> visible = timeline.writes().stream().filter(begun).toList();
        new PendingWrites(latest.table(), timeline)
                .all()
                .filter(begun)
                .findFirst()
                .ifPresent(pending -> {
                    throw stillPending(subject, pending.time());
                });
        if (visible.isEmpty()) {
            throw unavailable(latest, subject, "its active timeline has no commit that early");
        }
        TimelineInstant last = visible.getLast();
        if (!visible.equals(timeline.writes().subList(0, visible.size()))) {
            throw InstantErrors.refusal(
                    latest,
                    subject,
                    "a commit that was made later sorts before commit %s, because a writer's clock was set back or is in another time zone"
                            .formatted(last.time()),
                    "Name a commit with FOR VERSION AS OF");
        }
        boolean exact = clock.requested(last).flatMap(Moment::exact).equals(Optional.of(moment));
        // With one more digit, the time sorts after that commit and before the next.
        return settledUpTo(exact ? last.time() : InstantTime.of(last.time() + "0"), subject);
    }

    private boolean requestedBy(Instant moment, TimelineInstant write, TimelineClock clock, String subject) {
        Moment requested = clock.requested(write).orElse(new Moment(Instant.MIN, Instant.MIN));
        if (!requested.earliest().isAfter(moment) && requested.latest().isAfter(moment)) {
            throw InstantErrors.refusal(
                    latest,
                    subject,
                    "the time zone of commit %s is not known, so it may have been made at any time from %s to %s"
                            .formatted(write.time(), requested.earliest(), requested.latest()),
                    "Set hudi.timeline-time-zone to the writers' zone, or name a commit with FOR VERSION AS OF");
        }
        return !requested.latest().isAfter(moment);
    }

    /**
     * Returns the table with only the commits up to its {@code last_replication_timestamp}, which declares that they
     * are in every region.
     */
    public Snapshot cappedAt(InstantTime instant) {
        String subject = "up to its last_replication_timestamp " + quoted(instant.text());
        boolean present = reaches(timeline, instant)
                || timeline.find(instant)
                        .filter(found -> found.completed() && !found.write())
                        .isPresent();
        // A region that lacks the instant would show fewer rows than the others.
        if (!present || !CharMatcher.inRange('0', '9').matchesAllOf(instant.text())) {
            throw unavailable(latest, subject, "this copy of the table has no such instant");
        }
        return upTo(instant, subject).snapshotOf(latest);
    }

    /** Refuses a time with a pending commit before it, because the answer would change once that commit completes. */
    private HistoryRange settledUpTo(InstantTime time, String subject) {
        Optional<InstantTime> pending = new PendingWrites(latest.table(), timeline).firstAfter(InstantTime.BEGINNING);
        if (pending.isPresent() && !pending.get().isAfter(time)) {
            throw stillPending(subject, pending.get());
        }
        return upTo(time, subject);
    }

    private TrinoException stillPending(String subject, InstantTime write) {
        return unavailable(
                latest,
                subject,
                "commit %s is still pending, so only the instants before it are settled".formatted(write));
    }

    private HistoryRange upTo(InstantTime time, String subject) {
        InstantTime commit = timeline.writes().reversed().stream()
                .map(TimelineInstant::time)
                .filter(write -> !write.isAfter(time))
                .findFirst()
                .orElseThrow(() -> unavailable(latest, subject, "its active timeline has no commit that early"));
        // After a savepoint, archived commits may be missing from the timeline.
        boolean savepointed = timeline.savepoints().contains(commit)
                && (commit.equals(time) || !commit.isBefore(timeline.committed().archivedBefore()));
        if (!savepointed
                && commit.isBefore(
                        new Retention(latest.table(), timeline).earliestCommit().orElseThrow())) {
            throw unavailable(latest, subject, "the files of that time have been cleaned, or its commits archived");
        }
        return HistoryRange.asOf(commit);
    }
}
