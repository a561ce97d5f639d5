/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.time.ZoneOffset.UTC;

import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.timeline.Heartbeat;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Clears away what dead writers have left, and refuses a table on which it is not safe to begin. Every change starts with it. */
public record Recovery(LockedTable table) {
    /** Takes the table's lock, and recovers. */
    public static LockedTable lock(ManagedTable table) {
        LockedTable locked = table.lock();
        return locked.orRelease(() -> {
            new Recovery(locked).run();
            return locked;
        });
    }

    private void run() {
        Map<InstantTime, StoredFile> heartbeats = heartbeats(table.table().storage());
        Optional<TimelineInstant> ownRestore = Rollbacks.trinosRestore(table.access(), table.timeline());
        for (TimelineInstant instant : table.timeline().instants()) {
            if (!instant.completed()
                    && ((instant.is(Action.RESTORE) && ownRestore.isEmpty()) || instant.is(Action.INDEXING))) {
                throw table.table()
                        .unsafe("the %s %s is pending. Let it finish, or have Spark undo it"
                                .formatted(instant.action().label(), instant.time()));
            }
            // Every writer completes a savepoint right after it has begun it.
            if (!instant.completed() && instant.is(Action.SAVEPOINT) && isExpired(instant.file())) {
                table.timelineFiles().deletePending(instant);
                table.changed();
            }
            StoredFile heartbeat = heartbeats.get(instant.time());
            if (!instant.completed()
                    && instant.is(Action.ROLLBACK)
                    && heartbeat != null
                    && WorkFiles.isTrinos(heartbeat)) {
                new Rollback(table).finish(instant);
            }
        }
        ownRestore.ifPresent(new Restoration(table)::finish);
        Timeline timeline = table.timeline();
        Set<InstantTime> beingUndone = Rollbacks.of(timeline).stream()
                .filter(rollback -> !rollback.completed())
                .flatMap(rollback -> Rollbacks.targets(table.access(), rollback).stream())
                .collect(toImmutableSet());
        heartbeats.forEach((time, heartbeat) -> {
            Optional<TimelineInstant> pending = timeline.find(time).filter(instant -> !instant.completed());
            if (pending.isEmpty()
                    && WorkFiles.isTrinos(heartbeat)
                    && (timeline.find(time).isPresent() || isExpired(heartbeat))) {
                new WorkFiles(table.files(), time).delete();
            }
            pending.filter(instant -> instant.write()
                            && isExpired(heartbeat)
                            && !beingUndone.contains(time)
                            && canUndo(instant, heartbeat))
                    .ifPresent(new Rollback(table)::undoUnlessTakenOver);
        });
        deleteAbandonedWork(timeline, heartbeats.keySet());
        PropertiesFile.settle(table);
        timeline.instants().stream()
                .filter(instant -> !instant.completed()
                        && (instant.is(Action.COMMIT) || instant.is(Action.DELTACOMMIT))
                        && !heartbeats.containsKey(instant.time()))
                .filter(instant -> !beingUndone.contains(instant.time()) && !mayHaveLostConflict(instant, timeline))
                // Old releases begin and end a write without the lock.
                .filter(instant -> table.table()
                                .storage()
                                .stat(WorkFiles.HEARTBEATS + "/" + instant.time())
                                .isEmpty()
                        && Timeline.list(table.table().storage(), instant.file().folder())
                                .find(instant.time())
                                .filter(TimelineInstant::pendingWrite)
                                .isPresent())
                .findFirst()
                .ifPresent(instant -> {
                    throw table.table()
                            .unsafe(
                                    "the write %s is pending and has no heartbeat, so its job may be one that takes no lock. Restart that job, which rolls the write back, or run enable_writes(sole_writer => true) if no job writes the table any more"
                                            .formatted(instant.time()));
                });
    }

    /** Spark leaves a write that has lost to another commit pending, and deletes its heartbeat. */
    private static boolean mayHaveLostConflict(TimelineInstant pending, Timeline timeline) {
        long began =
                timeline.requestMillis(pending.time()).orElse(pending.file().modifiedMillis());
        return timeline.writes().stream()
                .anyMatch(write -> write.cursor().completed().isAfter(pending.time())
                        || (write.completionTime().isEmpty() && write.file().modifiedMillis() > began));
    }

    /** Hudi's own plans are meant to be run again, and before table version 8 its logs can hold committed blocks too. */
    private boolean canUndo(TimelineInstant write, StoredFile heartbeat) {
        return WorkFiles.isTrinos(heartbeat)
                || write.is(Action.COMMIT)
                || (write.is(Action.DELTACOMMIT) && table.properties().hasCompletionTimes());
    }

    /** Spark knows nothing of our work folders, and leaves them when it undoes a write of ours. */
    private void deleteAbandonedWork(Timeline timeline, Set<InstantTime> beating) {
        List<String> abandoned = table.table().storage().list(WorkFiles.WORK_FOLDERS).stream()
                .filter(Recovery::isExpired)
                .filter(file -> {
                    InstantTime time = InstantTime.of(new StoredFile(file.folder(), 0, 0).name());
                    return file.folder().equals(WritableStorage.DRAFTS)
                            || (time.toInstant(UTC).isPresent()
                                    && !beating.contains(time)
                                    && timeline.find(time)
                                            .filter(TimelineInstant::pendingWrite)
                                            .isEmpty());
                })
                .map(StoredFile::path)
                .toList();
        table.files().delete(abandoned);
    }

    public static Map<InstantTime, StoredFile> heartbeats(TableStorage storage) {
        return storage.list(WorkFiles.HEARTBEATS).stream()
                .filter(file -> file.name().matches("\\d+"))
                .collect(toImmutableMap(file -> InstantTime.of(file.name()), file -> file));
    }

    public static boolean isExpired(StoredFile heartbeat) {
        return Instant.ofEpochMilli(heartbeat.modifiedMillis())
                .plus(Heartbeat.EXPIRY)
                .isBefore(Instant.now());
    }
}
