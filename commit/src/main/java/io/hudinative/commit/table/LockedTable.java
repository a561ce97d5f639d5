/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.table;

import static java.time.ZoneOffset.UTC;
import static java.util.Comparator.naturalOrder;

import com.google.common.util.concurrent.Uninterruptibles;
import io.hudinative.commit.lock.HeldLock;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table whose lock we hold, so that no other writer starts or completes an action meanwhile. */
public final class LockedTable implements AutoCloseable {
    public static final String CLOCK_SKEW = "hoodie.time.generator.max_expected_clock_skew_ms";

    // A timeline that is ahead of our clock by less than this is waited for.
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final ManagedTable table;
    private final HeldLock lock;
    private Optional<Snapshot> snapshot = Optional.empty();
    private Optional<ZoneId> zone = Optional.empty();
    private Duration skew = Duration.ZERO;
    private InstantTime lastTime = InstantTime.BEGINNING;

    LockedTable(ManagedTable table, HeldLock lock) {
        this.table = table;
        this.lock = lock;
    }

    public ManagedTable table() {
        return table;
    }

    public TableAccess access() {
        return table.access();
    }

    public WritableStorage files() {
        return table.files();
    }

    public HeldLock lock() {
        return lock;
    }

    /** Returns the table's {@link SnapshotLoader#strict strict} snapshot. It stays the same until {@link #changed}. */
    public Snapshot snapshot() {
        if (snapshot.isEmpty()) {
            snapshot = Optional.of(SnapshotLoader.strict(access()).orElseThrow(this::dropped));
        }
        return snapshot.get();
    }

    /** Returns the properties, even where a damaged index makes {@link #snapshot} fail. */
    public TableProperties properties() {
        return snapshot.map(Snapshot::properties)
                .or(() -> TableProperties.read(table.storage()))
                .orElseThrow(this::dropped);
    }

    /** Returns the timeline, even where a damaged index makes {@link #snapshot} fail. */
    public Timeline timeline() {
        return snapshot.map(Snapshot::timeline)
                .orElseGet(() -> Timeline.list(table.storage(), properties().timelineFolder()));
    }

    /** Returns the metadata table, if the table has one. */
    public Optional<MetadataTable> metadata() {
        return snapshot().index(FilesIndex.PARTITION);
    }

    public TimelineFiles timelineFiles() {
        return TimelineFiles.of(files(), properties());
    }

    /** Says that the caller has changed the timeline or the properties. */
    public void changed() {
        snapshot = Optional.empty();
    }

    /** Returns a time that sorts after every time on the timeline. */
    public InstantTime newTime() {
        if (zone.isEmpty()) {
            Timeline timeline = timeline();
            zone = Optional.of(findZone(timeline));
            skew = Duration.ofMillis(Math.min(properties().number(CLOCK_SKEW, 200), LONGEST_WAIT.toMillis()));
            lastTime = timeline.instants().stream()
                    .flatMap(instant -> Stream.concat(Stream.of(instant.time()), instant.completionTime().stream()))
                    .max(naturalOrder())
                    .orElse(InstantTime.BEGINNING);
        }
        if (InstantTime.of(Instant.now().plus(LONGEST_WAIT), zone.get()).isBefore(lastTime)) {
            throw table.unsafe(
                    "its timeline has the time %s, which lies in the future if its zone is %s. Check the writers' clocks and hudi.timeline-time-zone"
                            .formatted(lastTime, zone.get()));
        }
        while (!InstantTime.of(lock.readClock(skew), zone.get()).isAfter(lastTime)) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
        }
        lastTime = InstantTime.of(lock.readClock(skew), zone.get());
        return lastTime;
    }

    /** Finds the zone in which the table's other writers name their instants. Ours must sort among theirs. */
    private ZoneId findZone(Timeline timeline) {
        TableProperties properties = properties();
        if (table.zone().isPresent() && !properties.utcTimeline()) {
            return table.zone().get();
        }
        TimelineInstant newest = timeline.completed().reversed().stream()
                .filter(instant -> !instant.time().initial())
                .findFirst()
                .orElseGet(() -> new TimelineInstant(
                        InstantTime.of(Instant.now(), UTC),
                        Optional.empty(),
                        Action.COMMIT,
                        TimelineInstant.State.REQUESTED,
                        new StoredFile("", 0, 0)));
        return new TimelineClock(table.storage(), properties, Optional.of(timeline), table.zone())
                .offsetNow(newest, Instant.now())
                .<ZoneId>map(offset -> offset)
                .or(() -> Optional.of(UTC).filter(_ -> properties.utcTimeline()))
                .orElseThrow(
                        () -> table.unsafe(
                                "its instants are local times of an unknown zone. Set hudi.timeline-time-zone to the zone of its writers"));
    }

    private TrinoException dropped() {
        return table.conflict("the table was dropped or renamed");
    }

    @Override
    public void close() {
        lock.close();
    }

    /** Runs a step that keeps the lock for later, and frees the lock if the step fails. */
    public <T> T orRelease(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }
}
