/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.time.ZoneOffset.UTC;
import static java.util.Comparator.comparingLong;

import com.google.common.collect.ContiguousSet;
import io.hudinative.format.time.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the modification times of a timeline's files show about its writers' clocks. Hudi writes an instant's file
 * moments after it reads the clock, so {@code 20261229212528641.commit.requested} with the time 05:25:28 UTC shows a
 * clock at -08:00.
 *
 * <p>The files of a table that was copied or unpacked have the time of the copy, and one of them can look like that by
 * chance. So times are believed only where files that were written well apart show the same offset.
 */
public final class FileTimes {
    // How far a file's time may lie from its instant. Some stores keep whole seconds, and clocks differ a little.
    static final long EARLY_MILLIS = 2000;
    private static final long LATE_MILLIS = 5000;
    private static final Set<ZoneOffset> OFFSETS_IN_USE = Stream.concat(
                    ContiguousSet.closed(-12, 14).stream().map(ZoneOffset::ofHours),
                    Stream.of(
                                    "-09:30", "-03:30", "-02:30", "+03:30", "+04:30", "+05:30", "+05:45", "+06:30",
                                    "+08:45", "+09:30", "+10:30", "+12:45", "+13:45")
                            .map(ZoneOffset::of))
            .collect(toImmutableSet());

    private final Map<InstantTime, Offsets> believed = new HashMap<>();
    private long originalSince = Long.MAX_VALUE;

    /** The offsets of an instant's two times. They differ where Hudi 1.0 wrote a timeline that is marked as UTC. */
    record Offsets(ZoneOffset requested, ZoneOffset completed) {}

    /**
     * What one instant's files show. The two times are those of its first file and of the last file whose name has a
     * time.
     */
    private record Reading(InstantTime time, Optional<Offsets> offsets, long firstMillis, long lastMillis) {}

    public FileTimes(Timeline timeline) {
        List<Reading> readings = timeline.instants().stream()
                .filter(instant -> instant.completed() && !instant.is(Action.SAVEPOINT))
                .flatMap(
                        instant -> timeline.requestMillis(instant.time()).map(millis -> read(instant, millis)).stream())
                .sorted(comparingLong(Reading::lastMillis))
                .toList();
        List<Reading> run = new ArrayList<>();
        for (Reading reading : readings) {
            if (!run.isEmpty() && !run.getFirst().offsets().equals(reading.offsets())) {
                run.clear();
            }
            if (reading.offsets().isPresent()) {
                run.add(reading);
                // One copy gives all files about the same time, which fits only instants that are as close together.
                if (reading.lastMillis() - run.getFirst().firstMillis() > EARLY_MILLIS + LATE_MILLIS) {
                    originalSince = Math.min(originalSince, run.getFirst().firstMillis());
                    run.forEach(agreeing ->
                            believed.put(agreeing.time(), reading.offsets().orElseThrow()));
                    run.subList(1, run.size()).clear();
                }
            }
        }
    }

    private static Reading read(TimelineInstant instant, long requestMillis) {
        long completionMillis = instant.file().modifiedMillis();
        Optional<Offsets> offsets = offsetShown(instant.time(), requestMillis)
                .flatMap(requested -> instant.completionTime()
                        .map(end -> offsetShown(end, completionMillis))
                        .orElse(Optional.of(requested))
                        .filter(completed -> completed.equals(requested) || requested.equals(UTC))
                        .map(completed -> new Offsets(requested, completed)));
        return new Reading(
                instant.time(),
                offsets,
                requestMillis,
                instant.completionTime().isPresent() ? completionMillis : requestMillis);
    }

    /** The offset at which a clock showed this time just before the file was written, if any time zone has it. */
    public static Optional<ZoneOffset> offsetShown(InstantTime time, long fileMillis) {
        return time.toInstant(UTC)
                .map(asUtc -> Duration.between(Instant.ofEpochMilli(fileMillis), asUtc)
                        .toMillis())
                .flatMap(ahead -> OFFSETS_IN_USE.stream()
                        .filter(offset -> {
                            long delay = offset.getTotalSeconds() * 1000L - ahead;
                            return delay >= -EARLY_MILLIS && delay <= LATE_MILLIS;
                        })
                        .findAny());
    }

    /** Whether the instant's files are shown to have the times at which Hudi wrote them. */
    public boolean confirm(TimelineInstant instant) {
        return believed.containsKey(instant.time());
    }

    /**
     * Whether the instant's file was written here and not copied. That holds if it is no older than some file whose
     * time is confirmed.
     */
    boolean writtenInPlace(TimelineInstant instant) {
        return instant.file().modifiedMillis() >= originalSince;
    }

    Optional<Offsets> of(TimelineInstant instant) {
        return Optional.ofNullable(believed.get(instant.time()));
    }

    Set<Offsets> all() {
        return Set.copyOf(believed.values());
    }
}
