/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.index.MetadataRecords;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.commit.index.StatisticsRecords;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.commit.write.OtherWriters;
import io.hudinative.commit.write.Rivals;
import io.hudinative.format.hfile.HFileWriter;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.ExactKeys;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.services.job.KeysTask;
import io.hudinative.services.job.RangesTask;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.services.job.ServiceTask;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.key.KeyRun;
import io.hudinative.writer.key.KeyViolations;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WritePlan;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Writes one index from what the tasks have found, under the table's lock.
 *
 * @param time the instant of the index's commit in the metadata table
 * @param read the snapshot that the tasks read
 * @param task the coordinator's own
 */
record IndexBuild(
        String index,
        Optional<IndexDefinition> definition,
        InstantTime time,
        Snapshot read,
        WritePlan plan,
        WriteTask task) {
    List<ServiceTask> tasks(List<FileSlice> slices) {
        return index.equals(FileIndexes.BLOOM_FILTERS)
                ? List.of()
                : ServiceStep.batches(slices).stream()
                        .<ServiceTask>map(
                                batch -> plan.indexes().isEmpty() ? new RangesTask(batch) : new KeysTask(batch))
                        .toList();
    }

    /** Returns what the commit that follows the index records. */
    Map<String, String> write(LockedTable locked, List<ServiceTask.Result> results) {
        try {
            return writeIndex(locked, results);
        } catch (RuntimeException e) {
            Cleanup.attempt("delete an unfinished index", locked.files(), () -> {
                locked.lock().check();
                new IndexRemoval(locked).deleteUnlisted();
            });
            throw e;
        }
    }

    private Map<String, String> writeIndex(LockedTable locked, List<ServiceTask.Result> results) {
        new OtherWriters(locked.table())
                .pending(locked.timeline()).stream().findFirst().ifPresent(write -> {
                    throw locked.table()
                            .conflict("the write %s is under way, and would leave the new index out".formatted(write));
                });
        Set<RecordIndex.FileGroup> changed = new Rivals(locked, read, read.timeline(), plan.time())
                .commits().stream().flatMap(Rivals::groupsOf).collect(toImmutableSet());
        Snapshot now = locked.snapshot();
        List<ServiceTask.Result> later = tasks(changed.stream()
                        .flatMap(group -> now.slices(group.partition()).find(group.fileId()).stream())
                        .toList())
                .stream()
                .map(share -> share.run(task))
                .toList();
        IndexBuilder builder = new IndexBuilder(locked, locked.properties());
        boolean exact = ExactKeys.holdIn(now);
        if (plan.indexes().isEmpty()) {
            writeFileIndex(
                    builder,
                    now,
                    Stream.concat(
                                    results.stream()
                                            .flatMap(result -> result.written().files().stream())
                                            .filter(file -> !changed.contains(file.group())),
                                    later.stream().flatMap(result -> result.written().files().stream()))
                            .toList());
        } else {
            List<KeyRun> runs = Stream.concat(
                            results.stream()
                                    .flatMap(result -> result.written().runs().stream())
                                    .map(run -> run.without(changed)),
                            task.journal().finish().stream())
                    .toList();
            boolean sortsAlike = writeKeyIndex(builder, runs);
            exact |= index.equals(RecordIndex.PARTITION)
                    && sortsAlike
                    // A secondary index may have lost entries to keys that were repeated earlier.
                    && locked.properties().metadataPartitions().stream()
                            .noneMatch(other -> other.startsWith(SecondaryIndex.PREFIX))
                    && locked.properties().hasCompletionTimes()
                    && !KeyGenerator.namesKeys(locked.properties())
                    && Stream.concat(results.stream(), later.stream())
                            .allMatch(result -> result.findings().isEmpty());
        }
        locked.changed();
        return exact ? Map.of(ExactKeys.MARK, plan.time().text()) : Map.of();
    }

    private boolean writeKeyIndex(IndexBuilder builder, List<KeyRun> runs) {
        KeyIndex keys = plan.indexes().getFirst();
        AtomicBoolean sortsAlike = new AtomicBoolean(true);
        Slice secondaryEntry = MetadataRecords.secondaryEntry();
        Map<RecordIndex.FileGroup, Slice> locations = new ConcurrentHashMap<>();
        builder.write(
                index,
                keys.shards(),
                (shard, action) -> KeyRun.merge(read.table().storage(), runs, shard, events -> {
                    KeyEvent entry = events.getFirst();
                    if (keys.column().isEmpty() && events.size() > 1) {
                        throw KeyViolations.stored(entry.key());
                    }
                    if (!HFileWriter.sortsAlikeEverywhere(entry.key())) {
                        sortsAlike.set(false);
                    }
                    action.accept(
                            entry.key(),
                            keys.column().isPresent()
                                    ? secondaryEntry
                                    : locations.computeIfAbsent(
                                            entry.group(), group -> MetadataRecords.location(group, time)));
                }),
                Optional.of(time));
        return sortsAlike.get();
    }

    private void writeFileIndex(IndexBuilder builder, Snapshot now, List<WrittenFile> files) {
        FileIndexes records = new FileIndexes(
                now, Set.of(index), new StatisticsRecords(now.properties().version() >= 9), plan.statistics());
        try (IndexUpdate update = new IndexUpdate()) {
            records.addStatistics(files, update);
            records.addPartitions(files, update);
            records.addBloomFilters(
                    time,
                    now.allSlices(index.equals(FileIndexes.BLOOM_FILTERS) ? now.partitions() : List.of())
                            .flatMap(slice -> slice.base().stream()
                                    .map(base -> WrittenFile.ofIndex(
                                            slice.partition(), base.name(), base.length(), List.of(), 0, 0)))
                            .toList(),
                    update);
            for (String name : indexes()) {
                int shards = new NewIndexes(now.properties()).shardCount(name);
                builder.write(
                        name,
                        shards,
                        (shard, action) -> update.forEachRecord(name, shard, shards, action),
                        Optional.of(name.equals(index) ? time : time.previous()));
            }
        }
    }

    /** Hudi keeps the statistics of partitions with those of files. */
    private SequencedSet<String> indexes() {
        boolean partitions = index.equals(ColumnStatsIndex.PARTITION)
                && read.properties().hasCompletionTimes()
                && !read.definition().partitioning().parts().isEmpty();
        return new LinkedHashSet<>(partitions ? List.of(PartitionStatsIndex.PARTITION, index) : List.of(index));
    }

    void publish(LockedTable locked) {
        IndexBuilder builder = new IndexBuilder(locked, locked.properties());
        builder.updateDefinitions(definitions -> definition.ifPresent(known -> definitions.put(index, known)));
        builder.list(indexes(), true);
    }
}
