/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static java.time.ZoneOffset.UTC;
import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import io.hudinative.metadata.snapshot.SnapshotState;
import io.hudinative.metadata.time.InstantTime;
import io.hudinative.metadata.timeline.Timeline;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How old a replica's snapshot is.
 *
 * @param clock in the zone of timelines that do not record theirs
 */
record Staleness(SnapshotState replica, Clock clock) {
    // A time further in the future means that the timeline's zone is not the configured one.
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(60);

    /** When the first commit that it lacks completed, of those of the other timeline and those of which it has only a part. */
    Optional<Instant> behindSince(Optional<Timeline> known) {
        Timeline own = replica.timeline();
        // What it lacks may have been archived, and then completed at some time after its own last commit.
        Optional<InstantTime> unseen = known.filter(other ->
                        own.newest().stream().anyMatch(other.committed().archivedBefore()::isAfter))
                .map(_ -> own.newestCompletion());
        Stream<InstantTime> lacking = Stream.concat(
                        known.stream().flatMap(other -> other.writes().stream()), own.hiddenWrites().stream())
                .filter(write -> !own.committed().contains(write.time()))
                .map(write -> write.cursor().completed());
        return Stream.concat(unseen.stream(), lacking).min(naturalOrder()).flatMap(this::moment);
    }

    /**
     * With no request to the primary, a snapshot is known to have been current when its last commit completed, and
     * whenever the primary has shown the same since.
     */
    Optional<Instant> lastKnownCurrent(Optional<ServedSnapshots.Served> served) {
        Optional<Instant> completed = moment(replica.timeline().newestCompletion())
                .filter(clock.instant().plus(CLOCK_SKEW)::isAfter);
        Optional<Instant> confirmed = served.filter(known -> replica.timeline().covers(known.timeline()))
                .map(ServedSnapshots.Served::currentAt);
        return Stream.concat(completed.stream(), confirmed.stream()).max(naturalOrder());
    }

    Duration since(Instant time) {
        return Comparators.max(Duration.ZERO, Duration.between(time, clock.instant()));
    }

    private Optional<Instant> moment(InstantTime time) {
        return time.toInstant(replica.properties().utcTimeline() ? UTC : clock.getZone());
    }
}
