/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import io.hudinative.format.time.Moment;
import io.hudinative.metadata.timeline.ReplicaRecord;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Works out how old a replica's snapshot is. Where a time is uncertain, it takes the earliest possibility, so that a
 * lag is never understated.
 */
record Staleness(Timeline replica, Optional<ReplicaRecord> record, TimelineClock clock, Instant now) {
    // A commit time that lies further than this in the future shows that the timeline's zone was guessed wrongly.
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(60);
    private static final Duration WIDEST_ZONE_GAP = Duration.ofHours(26);

    /** Returns whether the replica has every commit of the other timeline, and none that the other has undone. */
    boolean caughtUpWith(Timeline known) {
        return replica.covers(known) && missedRollbacks(known).findAny().isEmpty();
    }

    private Stream<TimelineInstant> missedRollbacks(Timeline known) {
        return Rollbacks.of(known).stream()
                .filter(rollback -> replica.writeTimes()
                        .anyMatch(write -> write.isBefore(rollback.time())
                                && !known.committed().contains(write)
                                && known.find(write).isEmpty()));
    }

    /** Returns since when the replica has been behind, if the known timeline or a partly copied commit shows it is. */
    Optional<Instant> behindSince(Optional<Timeline> known) {
        Optional<Instant> firstMissed = known.stream()
                .flatMap(other -> Stream.concat(
                        other.writes().stream()
                                .filter(write -> !replica.committed().contains(write.time())),
                        missedRollbacks(other)))
                .flatMap(missed -> earliestCompletion(missed).stream())
                .min(naturalOrder());
        boolean missedArchived = known.stream()
                .anyMatch(other ->
                        replica.newest().stream().anyMatch(other.committed().archivedBefore()::isAfter));
        // The first missing commit is unknown in these cases, and may have directly followed the replica's last one.
        return missedArchived
                        || (firstMissed.isEmpty() && !replica.hiddenWrites().isEmpty())
                ? lastCompletion()
                : firstMissed;
    }

    /**
     * Returns the last time at which the replica is known to have been current, without asking the primary. That is
     * when its last commit completed, or when the primary last showed the same commits, whichever is later.
     */
    Optional<Instant> lastKnownCurrent(Optional<ServedSnapshots.Served> served) {
        Optional<Instant> confirmed =
                served.filter(known -> caughtUpWith(known.timeline())).map(ServedSnapshots.Served::currentAt);
        Optional<Instant> recorded = record.filter(known -> caughtUpWith(known.toTimeline()))
                .map(known -> Instant.ofEpochMilli(known.millis()));
        return Stream.of(lastCompletion(), confirmed, recorded)
                .flatMap(Optional::stream)
                .max(naturalOrder());
    }

    Duration since(Instant time) {
        return Comparators.max(Duration.ZERO, Duration.between(time, now));
    }

    private Optional<Instant> lastCompletion() {
        return replica.writes().stream().max(comparing(TimelineInstant::cursor)).flatMap(this::earliestCompletion);
    }

    private Optional<Instant> earliestCompletion(TimelineInstant instant) {
        Instant written = Instant.ofEpochMilli(instant.file().modifiedMillis());
        Instant latestPossible = Comparators.min(now, written).plus(CLOCK_SKEW);
        return clock.completed(instant)
                .or(() -> clock.requested(instant))
                .map(Moment::earliest)
                .map(time -> time.isAfter(latestPossible) ? time.minus(WIDEST_ZONE_GAP) : time);
    }
}
