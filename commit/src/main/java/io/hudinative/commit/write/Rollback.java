/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import io.hudinative.commit.index.MetadataCommit;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Undoes a write, as a rollback on the timeline. The plan is stored before anything is deleted, so that the write's
 * owner cannot commit half of it, and so that any of Hudi's writers can finish what we leave.
 */
public record Rollback(LockedTable table) {
    /** Undoes a pending write. Spark runs the plans of services that it finds, and the files of such a run must stay. */
    void undoUnlessTakenOver(TimelineInstant write) {
        WorkFiles work = new WorkFiles(table.files(), write.time());
        if (work.isTakenOver(table.table().storage(), table.timelineFiles(), write.action())) {
            work.leaveMarkers();
        } else {
            undo(write);
        }
    }

    /** Undoes a pending write, or the newest completed one. */
    public void undo(TimelineInstant write) {
        WorkFiles work = new WorkFiles(table.files(), write.time());
        Set<String> paths =
                write.completed() ? writtenBy(write) : work.marked(table.table().storage());
        if (write.is(Action.COMPACTION) && !table.properties().hasCompletionTimes()) {
            // Other writers name their logs after a planned compaction, so the plan has to stay.
            new MetadataCommit(table, write.time()).undo();
            table.files().delete(paths);
            table.files().delete(table.timelineFiles().inflight(write.time(), Action.COMPACTION));
            deleteLateFiles(work);
            work.delete();
            table.changed();
            return;
        }
        List<Bodies.HoodieRollbackRequest> requests = paths.stream()
                .map(path -> new Bodies.HoodieRollbackRequest(
                        new StoredFile(path, 0, 0).folder(),
                        "",
                        "",
                        List.of(table.files().absolute(path)),
                        Map.of()))
                .toList();
        Bodies.HoodieInstantInfo target =
                new Bodies.HoodieInstantInfo(write.time().text(), write.action().label());
        InstantTime time = table.newTime();
        table.lock().check();
        // The heartbeat tells a later write that this rollback is Trino's, and so cannot be running outside the lock.
        new WorkFiles(table.files(), time).beat();
        table.timelineFiles()
                .start(time, Action.ROLLBACK, Optional.of(new Bodies.HoodieRollbackPlan(target, requests)));
        run(time, target, paths);
    }

    /** Finishes a rollback that Trino began. */
    void finish(TimelineInstant rollback) {
        AvroValue plan = rollback.readBody(table.access(), body -> body)
                .orElseThrow(() -> table.access().missing(rollback.file().path()));
        Set<String> paths = plan.field("RollbackRequests").items().stream()
                .flatMap(request -> request.field("filesToBeDeleted").items().stream()
                        .map(file -> StoredFile.join(
                                request.field("partitionPath").asString(),
                                new StoredFile(file.asString(), 0, 0).name())))
                .collect(toImmutableSet());
        AvroValue target = plan.field("instantToRollback");
        run(
                rollback.time(),
                new Bodies.HoodieInstantInfo(
                        target.field("commitTime").asString(),
                        target.field("action").asString()),
                paths);
    }

    private void run(InstantTime time, Bodies.HoodieInstantInfo target, Set<String> paths) {
        InstantTime undone = InstantTime.of(target.commitTime());
        table.changed();
        Optional<TimelineInstant> write = table.timeline().find(undone);
        write.filter(TimelineInstant::completed)
                .ifPresent(completed -> table.files().delete(completed.file().path()));
        new MetadataCommit(table, undone).undo();
        table.files().delete(paths);
        CommitSchema.deleteHistory(table, undone);
        write.ifPresent(table.timelineFiles()::deletePending);
        WorkFiles work = new WorkFiles(table.files(), undone);
        if (write.filter(TimelineInstant::completed).isEmpty()) {
            deleteLateFiles(work);
        }
        work.delete();

        Map<String, Bodies.HoodieRollbackPartitionMetadata> deleted = new TreeMap<>();
        paths.stream()
                .collect(groupingBy(path -> new StoredFile(path, 0, 0).folder()))
                .forEach((partition, files) -> deleted.put(
                        partition,
                        new Bodies.HoodieRollbackPartitionMetadata(
                                partition,
                                Lists.transform(files, table.files()::absolute),
                                List.of(),
                                Map.of(),
                                Map.of())));
        table.timelineFiles()
                .complete(
                        time,
                        Action.ROLLBACK,
                        table.newTime(),
                        new Bodies.HoodieRollbackMetadata(
                                time.text(), 0, paths.size(), List.of(target.commitTime()), deleted, List.of(target)));
        new WorkFiles(table.files(), time).delete();
    }

    /**
     * The write's tasks go on until they see that its instant is gone, and from then on they delete their own files. Until
     * then a task can make any marked file, also one that the rollback's plan names and that did not exist yet.
     */
    private void deleteLateFiles(WorkFiles work) {
        table.files().delete(work.marked(table.table().storage()));
    }

    /** Returns the paths of a completed write's files. It fails if deleting those would not undo the write. */
    public Set<String> writtenBy(TimelineInstant write) {
        Set<String> paths = new HashSet<>();
        Commit.load(table.access(), write)
                .metadata()
                .writes()
                .forEach((partition, stats) -> stats.forEach(stat -> {
                    if (stat.logOffset() > 0) {
                        throw TableProperties.unsupported(
                                table.files().location(),
                                "a log that commit %s appended to, so Trino cannot undo that commit"
                                        .formatted(write.time()));
                    }
                    paths.add(StoredFile.join(partition, stat.fileName()));
                    stat.changeFiles()
                            .keySet()
                            .forEach(file -> paths.add(StoredFile.join(partition, new StoredFile(file, 0, 0).name())));
                }));
        return paths;
    }
}
