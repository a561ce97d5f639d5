/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Streams;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotState;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the newest snapshot that a replica holds whole, though its files arrive in any order. */
final class ReplicaInspector {
    private static final CacheType<Key, Inspection> INSPECTIONS =
            new CacheType<>("replicaInspections", (_, inspection) -> inspection.retainedBytes());
    private final TableAccess table;
    private final TableProperties properties;
    private final Optional<Timeline> served;
    private final boolean servedOnly;
    private final Map<String, Long> lengths;
    private final ReplicaEvidence evidence;
    private final Set<StoredFile> awaited = new HashSet<>();
    private boolean awaitsOtherFiles;

    private record Key(String scope, Region region, Optional<HashCode> ceiling) {}

    /** @param awaited the files without which no newer snapshot is whole; absent if others could change the result too */
    private record Inspection(
            TableProperties properties,
            List<StoredFile> instants,
            List<TimelineInstant> served,
            Optional<List<StoredFile>> awaited,
            Replica replica)
            implements Retained {
        @Override
        public long retainedBytes() {
            return replica.retainedBytes() + 200L * instants.size() + 300L * served.size();
        }
    }

    private ReplicaInspector(
            TableAccess table,
            TableProperties properties,
            Optional<Timeline> served,
            boolean servedOnly,
            List<StoredFile> files) {
        this.servedOnly = servedOnly;
        this.table = table;
        this.properties = properties;
        this.served = served;

        this.lengths = StoredFile.lengths(files);
        this.evidence = new ReplicaEvidence(table, properties, files);
    }

    /**
     * This lists the whole copy, so the result is reused until the copy's timeline changes or a missing file arrives.
     *
     * @param table reads from that region alone
     * @param served a state that the primary is known to have had
     * @param servedOnly whether to stop at that state
     */
    static Replica inspect(TableAccess table, Region region, Optional<Timeline> served, boolean servedOnly) {
        // Its keys come in no order, so the first part of it can pass for the properties of another kind of table.
        Optional<TableProperties> found = table.storage()
                .readCurrent(TableProperties.PATH)
                .filter(content -> content.length() > 0 && content.getByte(content.length() - 1) == '\n')
                .flatMap(content -> StorageErrors.whenReadable(
                        () -> table.parse(TableProperties.PATH, () -> TableProperties.parse(content))));
        if (found.isEmpty()) {
            return Replica.holdingNothing("it lacks all or part of " + TableProperties.PATH);
        }
        TableProperties properties = found.get();
        properties.checkSupported(table.location());

        List<StoredFile> instants = table.storage().listInstants(properties.timelineFolder()).stream()
                .sorted(comparing(StoredFile::path))
                .toList();
        List<TimelineInstant> known = served.map(Timeline::writes).orElse(List.of());
        Key key = new Key(
                table.storage().cacheScope(),
                region,
                servedOnly ? served.map(Timeline::fingerprint) : Optional.empty());
        Inspection last = table.cache(INSPECTIONS).getIfPresent(key).orElse(null);
        if (last != null
                && last.properties().equals(properties)
                && last.instants().equals(instants)
                && stillHolds(table, last, known)) {
            return last.replica();
        }
        List<StoredFile> files = table.storage().list("");
        ReplicaInspector inspector = new ReplicaInspector(table, properties, served, servedOnly, files);
        Replica replica = inspector.inspect(Timeline.of(instants));
        Optional<List<StoredFile>> awaited =
                inspector.awaitsOtherFiles ? Optional.empty() : Optional.of(List.copyOf(inspector.awaited));
        table.cache(INSPECTIONS).put(key, new Inspection(properties, instants, known, awaited, replica));
        return replica;
    }

    private static boolean stillHolds(TableAccess table, Inspection last, List<TimelineInstant> served) {
        Replica replica = last.replica();
        if (replica.obstacle().isEmpty()) {
            // Unless the primary has since shown a commit that belongs before the replica's newest.
            Timeline whole = replica.whole().orElseThrow().timeline();
            return served.stream()
                    .allMatch(write -> whole.committed().contains(write.time())
                            || write.time().isAfter(whole.newestCompletion()));
        }
        if (!last.served().equals(served) || last.awaited().isEmpty()) {
            return false;
        }
        Function<StoredFile, Boolean> arrived = file ->
                table.storage().stat(file.path()).stream().anyMatch(copy -> RoutedStorage.isWhole(file, copy.length()));
        return !table.parallel().map(last.awaited().get(), arrived).contains(true);
    }

    private Replica inspect(Timeline listed) {
        if (evidence.lacksArchivedCompletionTimes()) {
            awaitsOtherFiles = true;
            return Replica.holdingNothing("it lacks a part of " + properties.historyFolder());
        }
        NavigableSet<InstantTime> gaps = new TreeSet<>();
        Set<InstantTime> undone = evidence.undone(listed, gaps);
        // The deletes of archival also arrive in any order, and leave holes among the oldest instants.
        Optional<InstantTime> archived = evidence.archivedUpTo();
        Timeline timeline = Timeline.of(listed.instants().stream()
                .filter(instant ->
                        archived.filter(last -> !instant.time().isAfter(last)).isEmpty())
                .filter(instant ->
                        !instant.write() || !(undone.contains(instant.time()) || knownUndone(instant.time())))
                .map(TimelineInstant::file)
                .toList());
        List<TimelineInstant> described = timeline.writes().stream()
                .filter(write -> write.file().length() > 0)
                .toList();
        List<Commit> commits = Commit.loadReadable(table, described).stream()
                .sorted(comparing((Commit commit) -> !knownCommitted(commit.time()))
                        .thenComparing(commit -> commit.instant().cursor()))
                .toList();

        Set<InstantTime> held = commits.stream().map(Commit::time).collect(toImmutableSet());
        InstantTime archivedBefore = archived.map(last -> InstantTime.of(last + "0"))
                .orElse(evidence.hasArchive() ? timeline.committed().archivedBefore() : InstantTime.BEGINNING);
        List<TimelineInstant> shown = served.map(Timeline::writes).orElse(List.of());
        Stream.concat(
                        evidence.traces(timeline, commits).stream(),
                        shown.stream().map(TimelineInstant::time))
                .filter(time -> !held.contains(time) && !undone.contains(time) && !knownUndone(time))
                .filter(time ->
                        !time.isBefore(archivedBefore) || timeline.find(time).isPresent())
                .forEach(gaps::add);

        Optional<String> obstacle = gaps.stream().findFirst().map("instant %s is not complete there"::formatted);
        Optional<InstantTime> afterUnknown = evidence.afterUnknownWrites(timeline, commits, archivedBefore).stream()
                .filter(time -> !knownCommitted(time) && !undone.contains(time))
                .min(naturalOrder());
        // The unknown write began some time before, so what it blocks starts with that commit.
        afterUnknown.ifPresent(gaps::add);
        obstacle = obstacle.or(() -> afterUnknown.map("a write before instant %s is not there"::formatted));

        int usable = (int) commits.stream()
                .takeWhile(commit -> !blocked(commit, gaps) && (!servedOnly || knownCommitted(commit.time())))
                .count();
        // Only the timeline can close the gap of a write that is pending on it.
        awaitsOtherFiles = afterUnknown.isPresent()
                || gaps.stream().anyMatch(gap -> timeline.find(gap).isEmpty());
        List<StoredFile> missing = List.of();
        for (int count = usable; count > 0; count--) {
            Set<InstantTime> visible =
                    commits.subList(0, count).stream().map(Commit::time).collect(toImmutableSet());

            Timeline candidate = timeline.restrictTo(write -> visible.contains(write.time()));
            Optional<Map<String, List<StoredFile>>> olderFiles =
                    evidence.hasArchive() ? filesOfArchivedCommits(candidate, gaps) : Optional.of(Map.of());
            if (olderFiles.isEmpty()) {
                awaitsOtherFiles = true;
                String reason = "it has no compacted metadata table that lists the files of its archived commits";
                return new Replica(Optional.empty(), missing, Optional.of(obstacle.orElse(reason)), true);
            }
            Optional<MetadataTimeline> indexes =
                    count == commits.size() && gaps.isEmpty() ? wholeMetadataTable(candidate) : Optional.empty();
            Optional<SnapshotState> state = StorageErrors.whenReadable(
                    () -> SnapshotState.ofKnownFiles(table, properties, candidate, olderFiles.get(), indexes));
            Optional<List<StoredFile>> lacking = state.flatMap(
                    built -> StorageErrors.whenReadable(() -> missingFiles(new Snapshot(table, built), lengths)));
            if (lacking.filter(List::isEmpty).isPresent()) {
                return new Replica(state, missing, obstacle, true);
            }
            lacking.ifPresentOrElse(some -> awaited.add(some.getFirst()), () -> awaitsOtherFiles = true);
            if (count == usable) {
                missing = lacking.orElse(List.of());
            }
            obstacle = Optional.of(lacking.map(
                            some -> "it lacks all or part of " + some.getFirst().path())
                    .orElse("it lacks a file of the table's metadata"));
        }
        // A copy with no commit is most likely one that has only just begun, and no rows are a dangerous answer.
        return new Replica(Optional.empty(), missing, obstacle.or(() -> Optional.of("it has no commit")), true);
    }

    /** A write that is not there may have completed before any commit that completed after it began. */
    private boolean blocked(Commit commit, NavigableSet<InstantTime> gaps) {
        return gaps.headSet(commit.instant().cursor().completed(), true).stream()
                .anyMatch(gap -> knownCommitted(gap) || !knownCommitted(commit.time()));
    }

    private boolean knownCommitted(InstantTime time) {
        return served.filter(known -> known.committed().contains(time)).isPresent();
    }

    /** Whether the primary had gone past this instant with no such write on its timeline. */
    private boolean knownUndone(InstantTime time) {
        return served.filter(known -> !known.restricted()
                        && !known.committed().contains(time)
                        && known.find(time).filter(TimelineInstant::write).isEmpty()
                        && time.isBefore(known.newest().orElse(InstantTime.BEGINNING)))
                .isPresent();
    }

    static List<StoredFile> missingFiles(Snapshot snapshot, Map<String, Long> lengths) {
        return snapshot.allSlices(snapshot.partitions())
                .flatMap(slice -> slice.files().stream())
                .filter(file -> !RoutedStorage.isWhole(file, lengths.getOrDefault(file.path(), -1L)))
                .toList();
    }

    /**
     * Active commits name their files; archived ones are proved by a base file of the metadata table's listing. It must
     * be newer than all archived commits, and older than every write that the snapshot leaves out, whose cleaning it
     * could reflect.
     */
    private Optional<Map<String, List<StoredFile>>> filesOfArchivedCommits(
            Timeline candidate, NavigableSet<InstantTime> gaps) {
        Optional<InstantTime> firstLeftOut = Stream.concat(
                        candidate.hiddenWrites().stream().map(TimelineInstant::time), gaps.stream())
                .min(naturalOrder());
        InstantTime lastArchived =
                evidence.archivedUpTo().orElse(candidate.committed().archivedBefore());
        return evidence.metadataListings(compacted -> compacted.isAfter(lastArchived)
                        && firstLeftOut.map(first -> compacted.isBefore(first)).orElse(true))
                .findFirst();
    }

    /** Its indexes are used only if every write since its last compaction has arrived. A missing file shows when read. */
    private Optional<MetadataTimeline> wholeMetadataTable(Timeline data) {
        Timeline own = evidence.metadataTimeline();
        InstantTime compacted = own.writes().stream()
                .filter(write -> write.is(Action.COMMIT))
                .map(TimelineInstant::time)
                .max(naturalOrder())
                .orElse(InstantTime.BEGINNING);
        Stream<InstantTime> needed = Streams.concat(
                data.writes().stream()
                        .filter(write -> !write.cursor().completed().isBefore(compacted))
                        .map(TimelineInstant::time),
                own.instants().stream().filter(TimelineInstant::write).map(TimelineInstant::time),
                evidence.metadataFiles().map(FileName::instant).filter(compacted::isBefore));
        if (!properties.metadataPartitions().contains(FilesIndex.PARTITION)
                || (compacted.equals(InstantTime.BEGINNING) && evidence.hasArchive())
                || !needed.allMatch(own.committed().completed()::contains)) {
            return Optional.empty();
        }
        return StorageErrors.whenReadable(
                () -> MetadataTimeline.load(table, properties).alignWith(data));
    }
}
