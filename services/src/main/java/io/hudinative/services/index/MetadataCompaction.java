/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.index;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.index.MetadataCommit;
import io.hudinative.commit.index.ShardRecords;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.services.rewrite.Compaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Merges the logs of the metadata table into base files. As in Hudi, all of it happens under the table's lock.
 *
 * @param remainingFiles is present after a purge, with the names of the data files that are left. The statistics are then
 *     rewritten, with or without logs, so that they hold no value of any other file
 */
public record MetadataCompaction(LockedTable table, Optional<Set<String>> remainingFiles) {
    public static boolean isDue(Snapshot snapshot) {
        return snapshot.index(FilesIndex.PARTITION)
                .filter(metadata -> {
                    Timeline timeline = metadata.timeline().timeline();
                    long commits = timeline.writes().reversed().stream()
                            .takeWhile(write -> !write.is(Action.COMMIT))
                            .count();
                    return pending(timeline).isPresent()
                            || commits
                                    >= snapshot.properties().positive("hoodie.metadata.compact.max.delta.commits", 10);
                })
                .isPresent();
    }

    private static Optional<TimelineInstant> pending(Timeline timeline) {
        return timeline.instants().stream()
                .filter(instant -> instant.is(Action.COMPACTION) && !instant.completed())
                .findFirst();
    }

    /** Compacts every shard that has logs, and returns false if a pending action stands in the way. */
    public boolean run() {
        Optional<MetadataTable> before = table.metadata();
        if (before.isEmpty()) {
            return true;
        }
        finishPending();
        MetadataTable resumed = table.metadata().orElseThrow();
        if (!compactAnew(resumed)) {
            return false;
        }
        // The slices that this run has superseded stay, for the queries that are reading them.
        if (!table.metadata()
                .orElseThrow()
                .timeline()
                .timeline()
                .writes()
                .equals(before.get().timeline().timeline().writes())) {
            deleteOlderThan(before.get());
        }
        return true;
    }

    /** Carries out a compaction that a dead writer has planned. */
    void finishPending() {
        table.metadata()
                .ifPresent(metadata -> pending(metadata.timeline().timeline())
                        .ifPresent(left -> compact(metadata, left.time(), false)));
    }

    private boolean compactAnew(MetadataTable metadata) {
        Timeline timeline = metadata.timeline().timeline();
        boolean completionTimes = table.properties().hasCompletionTimes();
        InstantTime last = timeline.newest().orElseThrow();
        // A base file must hold nothing that can still be rolled back, and before table version 8 must not overtake a
        // pending write.
        if (!timeline.hiddenWrites().isEmpty()
                || pending(timeline).isPresent()
                || (!completionTimes
                        && table.timeline().instants().stream()
                                .anyMatch(instant ->
                                        !instant.completed() && instant.time().isBefore(last)))) {
            return false;
        }
        compact(metadata, completionTimes ? table.newTime() : InstantTime.of(last + "001"), true);
        return true;
    }

    private void compact(MetadataTable metadata, InstantTime time, boolean fresh) {
        TimelineFiles files =
                TimelineFiles.ofMetadata(table.files(), metadata.timeline().properties());
        List<FileSlice> shards = metadata.partitions().stream()
                .flatMap(index -> metadata.shards(index).stream())
                .flatMap(shard ->
                        Compaction.asPlanned(shard, time, metadata.timeline().timeline()).stream())
                .filter(shard -> !shard.logs().isEmpty()
                        || (fresh
                                && remainingFiles.isPresent()
                                && Set.of(ColumnStatsIndex.PARTITION, PartitionStatsIndex.PARTITION)
                                        .contains(indexOf(shard))))
                .toList();
        if (fresh && shards.isEmpty()) {
            return;
        }
        table.lock().check();
        if (fresh) {
            files.start(
                    time,
                    Action.COMPACTION,
                    Optional.of(Compaction.planOf(shards, MetadataCompaction::indexOf, List.of())));
        } else {
            deleteFiles(metadata, (_, name) -> !name.log() && name.instant().equals(time));
            table.files().put(files.inflight(time, Action.COMPACTION), new byte[0]);
        }
        List<WrittenFile> written = writeBases(metadata, shards, time, remainingFiles.filter(_ -> fresh));
        table.lock().check();
        files.complete(time, Action.COMPACTION, table.newTime(), MetadataCommit.body("COMPACT", written));
        table.changed();
    }

    private List<WrittenFile> writeBases(
            MetadataTable metadata, List<FileSlice> shards, InstantTime time, Optional<Set<String>> remaining) {
        Snapshot snapshot = table.snapshot();
        ShardRecords merged = new ShardRecords(
                snapshot,
                metadata,
                name -> remaining.map(names -> names.contains(name)).orElse(true));
        try (IndexUpdate narrowed = new IndexUpdate()) {
            // A clean must not narrow a partition's range, as a rollback could bring rows outside it back.
            // A rollback behind this compaction builds the statistics anew.
            if (remaining.isPresent()) {
                FileIndexes.of(snapshot, FileIndexes.indexedColumns(snapshot, snapshot.definition()))
                        .addNarrowedRanges(time, narrowed);
            }
            return table.access().parallel().onCores().map(shards, shard -> {
                String index = indexOf(shard);
                List<String> ids = Lists.transform(metadata.shards(index), FileSlice::fileId);
                return IndexBuilder.writeBase(
                        table.files(),
                        index,
                        new FileName(shard.fileId(), time, false, 0, "0-0-0"),
                        shard.fileNames(),
                        remaining.isPresent() && index.equals(PartitionStatsIndex.PARTITION)
                                ? action ->
                                        narrowed.forEachRecord(index, ids.indexOf(shard.fileId()), ids.size(), action)
                                : action -> merged.forEach(index, shard, action));
            });
        }
    }

    /** Deletes all that the present slices have superseded. */
    public void deleteSuperseded() {
        table.metadata().ifPresent(this::deleteOlderThan);
    }

    private void deleteOlderThan(MetadataTable metadata) {
        Map<String, FileSlice> shards = Maps.uniqueIndex(
                metadata.partitions().stream()
                        .flatMap(index -> metadata.shards(index).stream())
                        .iterator(),
                FileSlice::fileId);
        Timeline timeline = metadata.timeline().timeline();
        deleteFiles(
                metadata,
                (file, name) -> Optional.ofNullable(shards.get(name.fileId()))
                        .filter(shard ->
                                shard.base().isPresent() && !shard.fileNames().contains(file.name()))
                        .filter(shard -> name.instant().isBefore(shard.firstInstant())
                                && timeline.committed().contains(name.instant()))
                        .isPresent());
    }

    private void deleteFiles(MetadataTable metadata, BiPredicate<StoredFile, FileName> unwanted) {
        table.files()
                .delete(metadata.partitions().stream()
                        .flatMap(index -> table.table().storage().list(MetadataTimeline.FOLDER + "/" + index).stream())
                        .filter(file -> FileName.parse(file.name())
                                .filter(name -> unwanted.test(file, name))
                                .isPresent())
                        .map(StoredFile::path)
                        .toList());
    }

    private static String indexOf(FileSlice shard) {
        return shard.partition().substring(MetadataTimeline.FOLDER.length() + 1);
    }
}
