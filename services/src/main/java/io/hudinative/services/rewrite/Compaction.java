/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.rewrite;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Collections.disjoint;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.commit.write.Changes;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.OtherWriters;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.Rivals;
import io.hudinative.commit.write.Write;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.services.job.CompactionTask;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.TrinoOptions;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Merges logs into new base files. Other writers go on meanwhile, and their logs then belong to the new files. */
public record Compaction(ManagedTable table) {
    private static final int PLAN_VERSION = 2;
    private static final double MEGABYTE = 1 << 20;

    /** Takes up the compactions that are planned and that no one runs, and then begins one of the other wanted slices. */
    public List<ServiceStep> begin(Function<Snapshot, Stream<FileSlice>> wanted) {
        List<ServiceStep> steps = new ArrayList<>();
        try {
            while (true) {
                LockedTable locked = Recovery.lock(table);
                Optional<TimelineInstant> left = locked.orRelease(() -> leftOver(locked));
                if (left.isEmpty()) {
                    plan(locked, wanted).ifPresent(steps::add);
                    return steps;
                }
                steps.add(resume(locked, left.get()));
            }
        } catch (RuntimeException e) {
            steps.forEach(step -> step.write().abort());
            throw e;
        }
    }

    /** A compaction that is running and has no heartbeat may be a live one of Flink's or of an old Hudi. */
    private Optional<TimelineInstant> leftOver(LockedTable locked) {
        WriteRules.of(locked.snapshot()).checkFiles();
        Map<InstantTime, StoredFile> heartbeats = Recovery.heartbeats(table.storage());
        boolean soleWriter = new TrinoOptions(locked.properties()).soleWriter();
        return locked.timeline().instants().stream()
                .filter(instant -> instant.is(Action.COMPACTION) && !instant.completed())
                .filter(instant -> Optional.ofNullable(heartbeats.get(instant.time()))
                        .map(Recovery::isExpired)
                        .orElse(soleWriter || instant.state() == TimelineInstant.State.REQUESTED))
                .findFirst();
    }

    private ServiceStep resume(LockedTable locked, TimelineInstant compaction) {
        Snapshot snapshot = locked.snapshot();
        List<FileSlice> slices = locked.orRelease(() -> {
            table.files().delete(new WorkFiles(table.files(), compaction.time()).marked(table.storage()));
            return Maps.filterValues(
                            PlannedGroups.of(table.access(), snapshot.timeline())
                                    .byGroup(),
                            compaction::equals)
                    .keySet()
                    .stream()
                    .flatMap(group -> snapshot.slices(group.partition()).find(group.fileId()).stream())
                    .flatMap(slice -> asPlanned(slice, compaction.time(), snapshot.timeline()).stream())
                    .toList();
        });
        return step(Write.resume(locked, compaction), snapshot, slices);
    }

    /** Returns the slice without the logs that belong to the base file that is to come. */
    public static Optional<FileSlice> asPlanned(FileSlice slice, InstantTime compaction, Timeline timeline) {
        List<LogFile> logs = slice.logs().stream()
                .filter(log -> timeline.find(log.parsedName().instant())
                        .flatMap(TimelineInstant::completionTime)
                        .orElse(log.parsedName().instant())
                        .isBefore(compaction))
                .toList();
        return Optional.of(new FileSlice(
                        slice.partition(), slice.base(), logs, slice.committed(), slice.logsNamedForCommits()))
                .filter(_ -> slice.base().isPresent() || !logs.isEmpty());
    }

    private Optional<ServiceStep> plan(LockedTable locked, Function<Snapshot, Stream<FileSlice>> wanted) {
        Snapshot snapshot = locked.snapshot();
        List<FileSlice> slices = locked.orRelease(() -> {
            new RowLayout(snapshot.definition(), CommitSchema.of(snapshot).avro());
            KeyIndex.allOf(snapshot, snapshot.definition());
            PlannedGroups planned = PlannedGroups.of(table.access(), snapshot.timeline());
            return wanted.apply(snapshot)
                    .filter(slice -> !slice.logs().isEmpty() && !planned.includes(slice))
                    .toList();
        });
        if (slices.isEmpty()) {
            try (locked) {
                reopenIfDone(snapshot, locked);
            }
            return Optional.empty();
        }
        return Optional.of(step(
                Write.begin(
                        locked,
                        Action.COMPACTION,
                        Optional.of(
                                locked.orRelease(() -> planOf(slices, FileSlice::partition, leftToHudi(snapshot))))),
                snapshot,
                slices));
    }

    /** Lets Spark write again to a table that {@link IndexType} has closed, once the logs of that time are merged. */
    private static void reopenIfDone(Snapshot read, LockedTable locked) {
        if (new IndexType(read.properties()).closed() && disjoint(logNames(read), logNames(locked.snapshot()))) {
            IndexType.reopen(locked);
        }
    }

    private static Set<String> logNames(Snapshot snapshot) {
        return snapshot.allSlices(snapshot.partitions())
                .flatMap(slice -> slice.logs().stream())
                .map(LogFile::name)
                .collect(toImmutableSet());
    }

    public static Bodies.HoodieCompactionPlan planOf(
            List<FileSlice> slices, Function<FileSlice, String> partition, List<String> leftOut) {
        return new Bodies.HoodieCompactionPlan(
                slices.stream()
                        .map(slice -> new Bodies.HoodieCompactionOperation(
                                partition.apply(slice),
                                slice.fileId(),
                                slice.firstInstant().text(),
                                slice.base().map(BaseFile::name),
                                Lists.transform(slice.logs(), LogFile::name),
                                metrics(slice)))
                        .toList(),
                Map.of(),
                PLAN_VERSION,
                leftOut);
    }

    /**
     * Returns the partitions that a plan of ours names as still to be looked at. From release 1.0.2 on, Hudi's next compaction
     * or clustering considers only those, and the ones that have been written since. A table with our upkeep needs none.
     */
    static List<String> leftToHudi(Snapshot snapshot) {
        return new TrinoOptions(snapshot.properties()).upkeep() ? List.of() : snapshot.partitions();
    }

    /** Spark runs a plan that we have left, and fails without these. */
    private static Map<String, Double> metrics(FileSlice slice) {
        double read = slice.totalBytes() / MEGABYTE;
        double written = slice.baseBytes() / MEGABYTE;
        return Map.of(
                "TOTAL_LOG_FILES",
                (double) slice.logs().size(),
                "TOTAL_LOG_FILES_SIZE",
                (double) slice.logBytes(),
                "TOTAL_IO_READ_MB",
                read,
                "TOTAL_IO_WRITE_MB",
                written,
                "TOTAL_IO_MB",
                read + written);
    }

    private ServiceStep step(Write write, Snapshot read, List<FileSlice> slices) {
        return ServiceStep.of(write, () -> {
            CommitSchema schema = CommitSchema.of(read);
            WritePlan plan = WritePlan.of(write, WriteMode.MERGE, read, read, schema.avro(), Optional.empty());
            List<InstantTime> earlier = new OtherWriters(table).pending(read.timeline());
            return new ServiceStep(write, plan, Lists.transform(slices, CompactionTask::new), results -> {
                List<WrittenFile> files = results.stream()
                        .flatMap(result -> result.written().files().stream())
                        .toList();
                // Spark would commit a base file that this compaction's supersedes, and so lose its rows.
                new OtherWriters(table).await(earlier, read.properties());
                write.commit(
                        locked -> {
                            checkRivals(write.rivals(locked, read), files);
                            return new Changes(
                                    "COMPACT",
                                    schema,
                                    Map.of(),
                                    files,
                                    ImmutableSetMultimap.of(),
                                    plan.statistics(),
                                    new IndexUpdate());
                        },
                        locked -> reopenIfDone(read, locked));
                return Map.of(
                        "compacted_file_groups",
                        (long) files.size(),
                        "merged_log_files",
                        slices.stream().mapToLong(slice -> slice.logs().size()).sum());
            });
        });
    }

    private void checkRivals(Rivals rivals, List<WrittenFile> files) {
        Set<RecordIndex.FileGroup> own = files.stream().map(WrittenFile::group).collect(toImmutableSet());
        Predicate<FileName> followsCompaction = name -> name.log()
                && (rivals.base().properties().hasCompletionTimes()
                        || name.instant().equals(rivals.own()));
        for (Commit commit : rivals.commits()) {
            Rivals.groupsOf(commit).filter(own::contains).forEach(group -> {
                if (commit.metadata().replacedFileIds(group.partition()).contains(group.fileId())
                        || !commit.metadata().writes(group.partition()).stream()
                                .filter(write -> write.fileId().equals(group.fileId()))
                                .allMatch(write -> FileName.parse(write.fileName())
                                        .filter(followsCompaction)
                                        .isPresent())) {
                    throw table.conflict("commit %s has rewritten one of the file groups".formatted(commit.time()));
                }
            });
        }
    }
}
