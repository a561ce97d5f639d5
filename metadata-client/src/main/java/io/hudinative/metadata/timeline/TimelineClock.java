/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.time.ZoneOffset.UTC;
import static java.util.Comparator.comparingInt;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import io.airlift.slice.Slice;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.time.Moment;
import io.hudinative.format.time.WriterZones;
import io.hudinative.metadata.properties.TableProperties;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tells when a timeline's instants happened. An instant is what its writer's clock showed, and Hudi does not record that
 * clock's zone. The first of these that applies gives it:
 *
 * <ol>
 *   <li>the configured zone, unless the timeline is marked as UTC
 *   <li>the {@link FileTimes times of the timeline's files}, unless a copy has changed them
 *   <li>the mark of a UTC timeline, which some writers ignore
 *   <li>the {@link WriterZones zone of the writer of hoodie.properties}
 * </ol>
 *
 * With none of them, a moment spans all of the world's zones.
 */
public final class TimelineClock {
    private static final Set<ZoneOffset> ANY_ZONE = Set.of(ZoneOffset.ofHours(-12), ZoneOffset.ofHours(14));
    private static final Duration NEAREST_OTHER_ZONE = Duration.ofMinutes(30);

    private final TableProperties properties;
    private final Timeline original;
    private final Optional<WriterZones> configured;
    private final FileTimes fileTimes;
    private final Set<FileTimes.Offsets> shown;
    private final Supplier<WriterZones> propertiesWriter;

    /**
     * @param original the timeline whose files' times may be used as evidence. Pass none for a replica, whose files
     *     have the times of the copy
     */
    public TimelineClock(
            TableStorage storage,
            TableProperties properties,
            Optional<Timeline> original,
            Optional<ZoneId> configured) {
        this.properties = properties;
        this.original = original.orElseGet(() -> Timeline.of(List.of()));
        this.configured = configured.filter(_ -> !properties.utcTimeline()).map(zone -> new WriterZones(Set.of(zone)));
        this.fileTimes = new FileTimes(this.original);
        this.shown = fileTimes.all();
        this.propertiesWriter =
                Suppliers.memoize(() -> WriterZones.ofProperties(storage.readCurrent(TableProperties.PATH)
                        .map(Slice::toStringUtf8)
                        .orElse("")));
    }

    /**
     * Returns the offset that the writer of an instant has now, which summer time may have changed since. Of several, it
     * is the lowest: a commit that is named too early still sorts before that writer's next one.
     */
    public Optional<ZoneOffset> offsetNow(TimelineInstant instant, Instant now) {
        return requested(instant).flatMap(Moment::exact).map(then -> {
            ZoneOffset offset = ZoneOffset.ofTotalSeconds(Math.toIntExact(
                    Duration.between(then, instant.time().toInstant(UTC).orElseThrow())
                            .toSeconds()));
            return propertiesWriter.get().zones().stream()
                    .map(ZoneId::getRules)
                    .filter(rules ->
                            rules.getOffset(then).equals(offset) && !(properties.utcTimeline() && offset.equals(UTC)))
                    .map(rules -> rules.getOffset(now))
                    .min(comparingInt(ZoneOffset::getTotalSeconds))
                    .orElse(offset);
        });
    }

    /** Returns when the instant was requested, or empty if its time is no date, as that of a bootstrap is not. */
    public Optional<Moment> requested(TimelineInstant instant) {
        return moment(instant, instant.time(), FileTimes.Offsets::requested, local -> {
            if (properties.utcTimeline()) {
                return Set.of(UTC);
            }
            return upgradedElsewhere(instant)
                    ? Set.of()
                    : propertiesWriter.get().offsetsAt(local);
        });
    }

    /**
     * Returns when the instant completed, or empty if it is pending. Before table version 8 only its file's time tells,
     * so the result is also empty for a table that was copied.
     */
    public Optional<Moment> completed(TimelineInstant instant) {
        if (instant.completionTime().isEmpty()) {
            Instant written = Instant.ofEpochMilli(instant.file().modifiedMillis());
            return Optional.of(new Moment(written, written))
                    .filter(_ -> instant.completed() && (writtenInPlace(instant) || requestFileIsOriginal(instant)));
        }
        InstantTime time = instant.completionTime().get();
        return moment(
                instant,
                time,
                FileTimes.Offsets::completed,
                local -> properties.utcTimeline() && !time.isBefore(instant.time())
                        ? Set.of(UTC)
                        : propertiesWriter.get().offsetsAt(local));
    }

    /**
     * An upgrade to table version 8 gives older commits completion times in its own zone, and writes hoodie.properties
     * anew. If that was another zone than their writer's, those commits seem to have taken hours, or less than no time.
     */
    private boolean upgradedElsewhere(TimelineInstant instant) {
        return properties.initialVersion() < 8
                && instant.completionTime()
                        .filter(end -> FileTimes.offsetShown(end, instant.file().modifiedMillis())
                                .isEmpty())
                        .flatMap(end -> end.toInstant(UTC))
                        .flatMap(end -> instant.time().toInstant(UTC).map(start -> Duration.between(start, end)))
                        .filter(took -> took.isNegative() || took.compareTo(NEAREST_OTHER_ZONE) >= 0)
                        .isPresent();
    }

    /** @param recorded the offsets that the table's properties allow, for when nothing better is known */
    private Optional<Moment> moment(
            TimelineInstant instant,
            InstantTime time,
            Function<FileTimes.Offsets, ZoneOffset> side,
            Function<LocalDateTime, Set<ZoneOffset>> recorded) {
        return time.toInstant(UTC)
                .map(asUtc -> LocalDateTime.ofInstant(asUtc, UTC))
                .map(local -> {
                    Set<ZoneOffset> evident =
                            evidence(instant).stream().map(side).collect(toImmutableSet());
                    Set<ZoneOffset> allowed =
                            configured.map(zone -> zone.offsetsAt(local)).orElse(Set.of());
                    // A configured zone has two offsets in the hour that repeats when summer time ends.
                    Set<ZoneOffset> offsets = !evident.isEmpty() && (allowed.isEmpty() || allowed.containsAll(evident))
                            ? evident
                            : allowed.isEmpty() ? recorded.apply(local) : allowed;
                    return span(local, offsets.isEmpty() ? ANY_ZONE : offsets, instant);
                });
    }

    /**
     * A file may be written too long after its instant to show an offset. It then has one of those that others show.
     */
    private Set<FileTimes.Offsets> evidence(TimelineInstant instant) {
        if (!writtenInPlace(instant) || upgradedElsewhere(instant)) {
            return fileTimes.of(instant).map(Set::of).orElse(Set.of());
        }
        Optional<ZoneOffset> own = instant.completionTime()
                .flatMap(end -> FileTimes.offsetShown(end, instant.file().modifiedMillis()))
                .or(() -> original.requestMillis(instant.time())
                        .flatMap(millis -> FileTimes.offsetShown(instant.time(), millis)));
        Set<FileTimes.Offsets> matching = shown.stream()
                .filter(offsets -> own.equals(
                        Optional.of(instant.completionTime().isPresent() ? offsets.completed() : offsets.requested())))
                .collect(toImmutableSet());
        if (!matching.isEmpty()) {
            return fileTimes.of(instant).map(Set::of).orElse(matching);
        }
        // The first commit after a change of zone shows an offset that no other file confirms yet.
        return own.map(offset -> Stream.concat(shown.stream(), Stream.of(new FileTimes.Offsets(offset, offset)))
                        .collect(toImmutableSet()))
                .map(Set::copyOf)
                .orElse(shown);
    }

    private boolean requestFileIsOriginal(TimelineInstant instant) {
        return original.requestMillis(instant.time())
                .flatMap(millis -> FileTimes.offsetShown(instant.time(), millis))
                .flatMap(instant.time()::toInstant)
                .filter(shownByFile -> requested(instant).flatMap(Moment::exact).equals(Optional.of(shownByFile)))
                .isPresent();
    }

    private boolean writtenInPlace(TimelineInstant instant) {
        return fileTimes.writtenInPlace(instant)
                && original.find(instant.time()).equals(Optional.of(instant));
    }

    private static Moment span(LocalDateTime local, Set<ZoneOffset> offsets, TimelineInstant instant) {
        List<Instant> moments = offsets.stream().map(local::toInstant).toList();
        Instant earliest = Collections.min(moments);
        Instant latest = Collections.max(moments);
        // A copy only makes a file's time later, so it still bounds the moment, unless an archiver has reset it.
        Instant written = Instant.ofEpochMilli(instant.file().modifiedMillis() + FileTimes.EARLY_MILLIS);
        return new Moment(earliest, written.isBefore(earliest) ? latest : Comparators.min(latest, written));
    }
}
