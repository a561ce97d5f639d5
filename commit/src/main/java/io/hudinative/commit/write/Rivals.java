/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.function.Predicate.not;

import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What other writers have done to a table since a write read it. As in Hudi, two writes conflict if they change the
 * same file group, and the first to commit wins.
 *
 * @param base the snapshot that the write read
 * @param begunOn the timeline as it was under the lock when the write began
 * @param own the write's own instant
 */
public record Rivals(LockedTable table, Snapshot base, Timeline begunOn, InstantTime own) {
    /** Returns the commits that have completed since. It fails if the table is no longer the one that the write was planned for. */
    public List<Commit> commits() {
        Snapshot now = table.snapshot();
        Set<InstantTime> known = base.timeline().committed().completed();
        Optional<InstantTime> newestRead = base.timeline().newest();
        if (!now.timeline().covers(base.timeline())
                || newestRead.filter(not(now.archive()::committed)).isPresent()) {
            throw table.table().conflict("a commit that the statement read has been rolled back");
        }
        if (mayMissArchivedCommit(base, begunOn, now)) {
            throw table.table().conflict("a commit that the statement has not seen may have been archived");
        }
        if (now.properties().version() != base.properties().version()
                || !now.properties()
                        .metadataPartitions()
                        .equals(base.properties().metadataPartitions())
                || !now.properties().unfinishedMetadataPartitions().isEmpty()) {
            throw table.table().conflict("the table's version or its indexes have changed");
        }
        if (!LockKeys.among(now.properties().values())
                .equals(LockKeys.among(base.properties().values()))) {
            throw table.table().conflict("the table's lock has changed");
        }
        if (!columns(now).equals(columns(base))) {
            throw table.table().conflict("the table's columns have changed");
        }
        return now.commits().stream()
                .filter(commit -> !known.contains(commit.time()))
                .toList();
    }

    /**
     * Archival takes the oldest commits, and stops before a pending write. So only a commit that began
     * earlier can be gone. If the newest commit that the statement read was still active when the write began, each such
     * commit was on the timeline at one of those two moments.
     */
    static boolean mayMissArchivedCommit(Snapshot base, Timeline begunOn, Snapshot now) {
        Set<InstantTime> known = base.timeline().committed().completed();
        return base.timeline()
                        .newest()
                        .filter(not(begunOn.committed().completed()::contains))
                        .isPresent()
                || Stream.concat(base.timeline().instants().stream(), begunOn.instants().stream())
                        .filter(TimelineInstant::write)
                        .map(TimelineInstant::time)
                        .filter(time -> !known.contains(time)
                                && now.timeline().find(time).isEmpty())
                        .anyMatch(time ->
                                now.archive().committed(time) && !now.archive().rolledBack(time));
    }

    /** Spark drops comments and reorders the branches of unions, and neither matters to a file that is written already. */
    private static List<String> columns(Snapshot snapshot) {
        return snapshot.definition().schema().fields().stream()
                .map(Rivals::signature)
                .toList();
    }

    private static String signature(HudiField field) {
        HudiType type = field.type();
        return "%s %s %s %s %s %s %s"
                .formatted(
                        field.name(),
                        field.nullable(),
                        field.id(),
                        type.kind(),
                        type.precision(),
                        type.scale(),
                        Lists.transform(type.fields(), Rivals::signature));
    }

    /** Returns the file groups that the write cannot commit to, each with the reason. */
    public Map<RecordIndex.FileGroup, String> conflicts(List<WrittenFile> files, SetMultimap<String, String> replaced) {
        Set<RecordIndex.FileGroup> rewritten = new HashSet<>();
        replaced.forEach((partition, fileId) -> rewritten.add(new RecordIndex.FileGroup(partition, fileId)));
        files.stream().filter(file -> !file.parsedName().log()).forEach(file -> rewritten.add(file.group()));
        Set<RecordIndex.FileGroup> changed =
                Sets.union(rewritten, files.stream().map(WrittenFile::group).collect(toImmutableSet()));
        // From table version 8 on, a log that completes after a compaction began belongs to the new slice.
        boolean logsOutliveCompactions = base.properties().hasCompletionTimes();

        Map<RecordIndex.FileGroup, String> conflicts = new HashMap<>();
        for (Commit commit : commits()) {
            boolean compaction = commit.metadata().operation().equals("COMPACT");
            groupsOf(commit)
                    .filter(compaction && logsOutliveCompactions ? rewritten::contains : changed::contains)
                    .forEach(group ->
                            conflicts.put(group, "commit %s changed the same file group".formatted(commit.time())));
        }
        Map<RecordIndex.FileGroup, InstantTime> logInstants = new HashMap<>();
        files.forEach(file -> logInstants.put(file.group(), file.parsedName().instant()));
        PlannedGroups.of(table.access(), table.timeline()).byGroup().forEach((group, plan) -> {
            boolean besideCompaction = plan.is(Action.COMPACTION)
                    && !rewritten.contains(group)
                    && (logsOutliveCompactions || plan.time().equals(logInstants.get(group)));
            if (changed.contains(group) && !besideCompaction && !plan.time().equals(own)) {
                conflicts.put(
                        group,
                        "the pending %s %s is going to rewrite the same file group"
                                .formatted(plan.action().label(), plan.time()));
            }
        });
        return conflicts;
    }

    /**
     * Returns the schema that the write records. Readers take the one of the commit that began last, so a write that
     * changes it must be that commit, and any other write repeats what the table has now, with its latest comments.
     */
    public CommitSchema schemaToRecord(CommitSchema planned) {
        if (commits().isEmpty()) {
            return planned;
        }
        CommitSchema before = CommitSchema.of(base);
        CommitSchema now = CommitSchema.of(table.snapshot());
        if (planned.equals(before)) {
            return now;
        }
        if (!overtakers().isEmpty() || !now.equals(before)) {
            throw table.table().conflict("another commit has recorded the columns that the statement changes");
        }
        return planned;
    }

    /**
     * Returns the slices to which other commits have added keys, as those commits left them, if such a key may have been
     * deleted again. The record index would rank the deletion by a commit that began later above this write's own entry.
     */
    public List<FileSlice> slicesOfPassingKeys() {
        boolean deleted = overtakers().stream()
                .map(Commit::metadata)
                .filter(not(CommitMetadata::tableService))
                .anyMatch(commit -> !commit.replacedFileIds().isEmpty()
                        || commit.allWrites().anyMatch(write -> write.deletes() > 0));
        if (!deleted || !base.properties().metadataPartitions().contains(RecordIndex.PARTITION)) {
            return List.of();
        }
        return commits().stream()
                .filter(commit -> !commit.metadata().tableService())
                .flatMap(this::grownSlices)
                .toList();
    }

    private Stream<FileSlice> grownSlices(Commit commit) {
        Snapshot then = table.snapshot()
                .restrictTo(write -> !write.cursor().isAfter(commit.instant().cursor()));
        return commit.metadata().writes().entrySet().stream()
                .flatMap(partition -> partition.getValue().stream()
                        .filter(write -> write.inserts() > 0)
                        .flatMap(write -> then.slices(partition.getKey()).find(write.fileId()).stream()));
    }

    private List<Commit> overtakers() {
        return commits().stream().filter(commit -> commit.time().isAfter(own)).toList();
    }

    public void checkNone(Map<RecordIndex.FileGroup, String> conflicts) {
        conflicts.values().stream().findFirst().ifPresent(reason -> {
            throw table.table().conflict(reason);
        });
    }

    public static Stream<RecordIndex.FileGroup> groupsOf(Commit commit) {
        CommitMetadata metadata = commit.metadata();
        return metadata.partitions().stream()
                .flatMap(partition ->
                        Sets.union(metadata.writtenFileIds(partition), metadata.replacedFileIds(partition)).stream()
                                .map(fileId -> new RecordIndex.FileGroup(partition, fileId)));
    }
}
