/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.replica;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.hudinative.commit.file.PartitionMarker;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.ReplicaRecord;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a replica lacks, and what it has too much. As a rule the commits tell, and no data folder is listed.
 *
 * @param undone the replica's commits to take back first, as the primary has rolled them back. The newest comes first
 * @param copies the data files and index files to copy
 * @param deletions the data files that the primary no longer has
 * @param stepwise whether the replica can pass through each of the primary's states. If not, it takes an {@link InterimTimeline}
 * @param indexesFollow whether the same is true of the metadata table. If not, the replica does without that meanwhile
 */
record ReplicaPlan(
        List<TimelineInstant> undone,
        List<StoredFile> copies,
        List<String> deletions,
        boolean stepwise,
        boolean indexesFollow) {
    static ReplicaPlan of(
            PrimaryState primary, ManagedTable replica, Optional<TableProperties> properties, TableFiles held) {
        Snapshot snapshot = primary.snapshot();
        TableStorage source = snapshot.table().storage();
        Timeline timeline = snapshot.timeline();
        Timeline own = held.timeline();
        List<TimelineInstant> undone = undone(primary, replica, own);
        List<Commit> fresh = snapshot.commits().stream()
                .filter(commit -> !held.has(commit.instant().file()))
                .toList();
        boolean joined = properties
                        .filter(known ->
                                known.version() == snapshot.properties().version()
                                        && known.timelineFolder()
                                                .equals(snapshot.properties().timelineFolder()))
                        .isPresent()
                && missesNoArchivedCommit(snapshot, own);
        boolean plain = joined
                && undone.isEmpty()
                && own.instants().stream()
                        .allMatch(instant -> instant.completed()
                                || timeline.find(instant.time()).isPresent());

        List<String> named = fresh.stream()
                .flatMap(commit -> PrimaryState.paths(commit, ""))
                .distinct()
                .toList();
        List<StoredFile> data;
        List<StoredFile> missing;
        List<String> deletions;
        if (plain) {
            Stream<String> markers = fresh.stream()
                    .flatMap(commit -> commit.metadata().writes().keySet().stream())
                    .distinct()
                    .map(folder -> StoredFile.join(folder, PartitionMarker.NAME));
            data = snapshot.table()
                    .parallel()
                    .flatMap(Stream.concat(named.stream(), markers).toList(), path -> source.stat(path).stream());
            missing = snapshot.table()
                    .parallel()
                    .flatMap(
                            data,
                            file -> Stream.of(file)
                                    .filter(_ -> !replica.storage()
                                            .stat(file.path())
                                            .map(StoredFile::length)
                                            .equals(Optional.of(file.length()))));
            deletions = timeline.completed().stream()
                    .filter(instant -> instant.is(Action.CLEAN) && !held.has(instant.file()))
                    .flatMap(clean -> cleaned(snapshot.table(), clean))
                    .toList();
        } else {
            List<StoredFile> listing = dataFiles(source);
            Map<String, Long> originals = StoredFile.lengths(listing);
            List<StoredFile> copies = dataFiles(replica.storage());
            Map<String, Long> lengths = StoredFile.lengths(copies);
            data = primary.committedAmong(listing);
            missing = data.stream()
                    .filter(file -> lengths.getOrDefault(file.path(), -1L) != file.length())
                    .toList();
            deletions = copies.stream()
                    .filter(file -> PrimaryState.dataName(file).isPresent() && !originals.containsKey(file.path()))
                    .map(StoredFile::path)
                    .toList();
        }
        Set<String> available = StoredFile.lengths(data).keySet();
        checkWhole(
                snapshot,
                plain
                        ? named.stream().filter(not(available::contains))
                        : snapshot.allSlices(snapshot.partitions())
                                .flatMap(slice -> slice.files().stream())
                                .map(StoredFile::path)
                                .filter(not(available::contains)));
        List<StoredFile> indexFiles =
                primary.indexFiles().filter(not(held::has)).toList();
        boolean stepwise = joined && available.containsAll(named) && !cleanedBetween(undone, own);
        // An undone commit that is older than the primary's timeline would pass for an archived one.
        boolean undoFirst = stepwise
                || undone.stream().anyMatch(write -> timeline.committed().contains(write.time()));
        return new ReplicaPlan(
                undoFirst ? undone : List.of(),
                ImmutableList.copyOf(Iterables.concat(missing, indexFiles)),
                deletions,
                stepwise,
                stepwise
                        && properties
                                .orElseThrow()
                                .metadataPartitions()
                                .equals(snapshot.properties().metadataPartitions())
                        && undone.isEmpty()
                        && indexesJoin(primary, held));
    }

    /** Whether a clean may have deleted files of the states that lie on the way back. */
    private static boolean cleanedBetween(List<TimelineInstant> undone, Timeline own) {
        return undone.size() > 1
                && own.instants().stream()
                        .anyMatch(instant -> instant.is(Action.CLEAN)
                                && instant.time().isAfter(undone.getLast().time()));
    }

    /** A file that is gone may have been cleaned since, unless the snapshot needs it. */
    private static void checkWhole(Snapshot snapshot, Stream<String> gone) {
        gone.filter(path -> snapshot.slices(new StoredFile(path, 0, 0).folder())
                        .fileNames()
                        .contains(new StoredFile(path, 0, 0).name()))
                .findFirst()
                .ifPresent(path -> {
                    throw snapshot.table().missing(path);
                });
    }

    private static List<StoredFile> dataFiles(TableStorage table) {
        return table.list("").stream()
                .filter(file ->
                        !file.path().startsWith(".hoodie/") && !file.name().endsWith(".crc"))
                .toList();
    }

    /** Fails if the replica has a commit that the primary never had. */
    private static List<TimelineInstant> undone(PrimaryState primary, ManagedTable replica, Timeline own) {
        Snapshot snapshot = primary.snapshot();
        Timeline timeline = snapshot.timeline();
        List<TimelineInstant> unknown = own.writes().stream()
                .filter(write -> !timeline.committed().completed().contains(write.time()))
                .filter(write -> snapshot.archive().completionTime(write.time()).isEmpty())
                .toList();
        if (unknown.isEmpty()) {
            return List.of();
        }
        Set<InstantTime> rolledBack = Rollbacks.of(timeline).stream()
                .flatMap(rollback -> Rollbacks.targets(snapshot.table(), rollback).stream())
                .collect(toImmutableSet());
        // A table that was dropped and created anew shares no commit with its replica, which may be the only copy of
        // the old one.
        Set<InstantTime> copied = ReplicaRecord.read(replica.access())
                .filter(_ -> unknown.size() < own.writes().size() || new Cursors(snapshot).anyArchived())
                .map(record -> Set.copyOf(Sets.union(
                        record.earlier(), record.toTimeline().committed().completed())))
                .orElse(Set.of());
        unknown.stream()
                .map(TimelineInstant::time)
                .filter(time -> !rolledBack.contains(time) && !copied.contains(time))
                .findFirst()
                .ifPresent(time -> {
                    throw replica.unsafe(
                            "this replica has the commit %s, which the primary does not. Move its folder away to have it copied anew"
                                    .formatted(time));
                });
        return unknown.stream()
                .filter(write -> !timeline.committed().contains(write.time())
                        || snapshot.archive().rolledBack(write.time()))
                .sorted(comparing(TimelineInstant::cursor).reversed())
                .toList();
    }

    /** Whether the commits that the replica lacks are all still on the primary's active timeline. */
    private static boolean missesNoArchivedCommit(Snapshot primary, Timeline own) {
        if (own.writes().isEmpty()) {
            return false;
        }
        Optional<InstantTime> firstActive = primary.timeline()
                .writeTimes()
                .filter(time -> !time.isBefore(primary.timeline().committed().archivedBefore()))
                .findFirst();
        return firstActive.filter(own.committed().completed()::contains).isPresent()
                && own.instants().stream()
                        .filter(TimelineInstant::pendingWrite)
                        .noneMatch(pending -> pending.time().isBefore(firstActive.get()));
    }

    private static boolean indexesJoin(PrimaryState primary, TableFiles held) {
        Timeline own = held.metadataTimeline();
        return primary.snapshot()
                .index(FilesIndex.PARTITION)
                .map(MetadataTable::timeline)
                .map(metadata -> metadata.timeline().writes().stream()
                                .limit(1)
                                .map(TimelineInstant::file)
                                .allMatch(held::has)
                        && own.writes().stream()
                                .allMatch(write -> primary.files().has(write.file())
                                        || write.time()
                                                .isBefore(metadata.timeline()
                                                        .committed()
                                                        .archivedBefore()))
                        && metadata.commits().stream()
                                .filter(commit -> !held.has(commit.instant().file()))
                                .allMatch(
                                        commit -> !commit.metadata().operation().startsWith("BULK_INSERT")
                                                && PrimaryState.paths(commit, MetadataTimeline.FOLDER)
                                                        .allMatch(
                                                                primary.files().byPath()::containsKey)))
                .orElse(true);
    }

    private static Stream<String> cleaned(TableAccess table, TimelineInstant clean) {
        List<String> paths = new ArrayList<>();
        clean.readBody(table, body -> body)
                .ifPresent(body -> body.field("partitionMetadata")
                        .forEachEntry((partition, files) -> files.field("deletePathPatterns")
                                .items()
                                .forEach(name -> paths.add(
                                        StoredFile.join(partition, new StoredFile(name.asString(), 0, 0).name())))));
        return paths.stream()
                .filter(path ->
                        PrimaryState.dataName(new StoredFile(path, 0, 0)).isPresent());
    }
}
