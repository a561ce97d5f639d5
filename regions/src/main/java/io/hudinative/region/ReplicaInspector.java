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

/**
 * Finds the newest snapshot that a replica holds whole. Files arrive in any order, so a commit can be on the replica's
 * timeline before its data files or before an earlier commit. A snapshot is whole if all its files are present and no
 * earlier commit is missing.
 */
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

    /**
     * The cached result of an inspection, with the inputs that show whether it is still valid.
     *
     * @param awaited the files of which one must arrive before a newer snapshot can be whole. There is no such list if
     *     other files could change the result too
     */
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
     * Inspects a replica. That needs a listing of all its files, so the result is reused until the replica's timeline
     * changes or a missing file arrives.
     *
     * @param table an access that reads from that region alone
     * @param served a timeline that the primary is known to have had
     * @param servedOnly whether to leave out the commits that {@code served} does not have
     */
    static Replica inspect(TableAccess table, Region region, Optional<Timeline> served, boolean servedOnly) {
        // A partly copied hoodie.properties could parse as the properties of another kind of table, so the file must
        // end with a line break.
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
            // A replica without obstacles stays valid, unless the primary has since shown a commit that belongs before
            // the replica's newest.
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
        // Archiving deletes old instants, and those deletes also arrive in any order. Instants that the archive already
        // covers are dropped, so that the holes among them do not look like missing commits.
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
        // The time of the unknown write is not known, so the first commit that follows it stands for the gap.
        afterUnknown.ifPresent(gaps::add);
        obstacle = obstacle.or(() -> afterUnknown.map("a write before instant %s is not there"::formatted));

        int usable = (int) commits.stream()
                .takeWhile(commit -> !blocked(commit, gaps) && (!servedOnly || knownCommitted(commit.time())))
                .count();
        // A gap that is pending on the timeline closes only when the timeline changes. Any other gap may be closed by
        // some other file.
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
        // A copy without commits has most likely only just begun to replicate, so it must not be served as an empty
        // table.
        return new Replica(Optional.empty(), missing, obstacle.or(() -> Optional.of("it has no commit")), true);
    }

    /**
     * Returns whether a missing write may precede the commit. Any write that began before the commit completed may have
     * completed first, unless the primary has shown the commit without it.
     */
    private boolean blocked(Commit commit, NavigableSet<InstantTime> gaps) {
        return gaps.headSet(commit.instant().cursor().completed(), true).stream()
                .anyMatch(gap -> knownCommitted(gap) || !knownCommitted(commit.time()));
    }

    private boolean knownCommitted(InstantTime time) {
        return served.filter(known -> known.committed().contains(time)).isPresent();
    }

    /** Returns whether the primary has shown a later timeline without this write, which was therefore rolled back. */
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
     * Returns the files that archived commits wrote, which only a compacted file listing of the metadata table shows.
     * That listing must be newer than all archived commits. It must also be older than every write that the snapshot
     * leaves out, or it could omit files that were cleaned after such a write.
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

    /**
     * Returns the replica's metadata table if every write since its last compaction has arrived, since otherwise its
     * indexes would be stale. Its files are not checked here, as a missing one is noticed when it is read.
     */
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
