/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.history;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.collect.Maps;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A savepoint keeps the files of one commit's snapshot from the cleaner, and the later commits from archival. */
public record Savepoints(LockedTable table) {
    /** Returns the paths of the files that each savepoint keeps. */
    public static Map<InstantTime, Set<String>> files(Snapshot snapshot) {
        Map<InstantTime, Set<String>> kept = new TreeMap<>();
        for (TimelineInstant savepoint : snapshot.timeline().completed()) {
            if (savepoint.is(Action.SAVEPOINT)) {
                Set<String> paths = kept.computeIfAbsent(savepoint.time(), _ -> new HashSet<>());
                savepoint
                        .readBody(snapshot.table(), body -> body)
                        .ifPresent(body -> body.field("partitionMetadata")
                                .forEachEntry((partition, files) -> files.field("savepointDataFile")
                                        .items()
                                        .forEach(name -> paths.add(StoredFile.join(partition, name.asString())))));
                // Old releases list only the base files.
                Snapshot saved = snapshot.restrictTo(write -> !write.time().isAfter(savepoint.time()));
                saved.allSlices(saved.partitions())
                        .flatMap(slice -> slice.files().stream())
                        .map(StoredFile::path)
                        .forEach(paths::add);
            }
        }
        return kept;
    }

    /** Keeps a commit, which is the latest by default, and returns the number of its files. */
    public long create(Optional<String> typed, String user) {
        Snapshot saved = snapshotAt(table, typed);
        // The listing still shows the files that such a clean has deleted.
        table.timeline().instants().stream()
                .filter(instant -> instant.is(Action.CLEAN) && !instant.completed() && saved.past())
                .findFirst()
                .ifPresent(clean -> {
                    throw table.table()
                            .conflict(
                                    "the clean %s is pending, and may delete the commit's files. Let it finish, or run clean"
                                            .formatted(clean.time()));
                });
        InstantTime time = saved.timeline().newest().orElseThrow();
        Map<String, List<String>> names = new TreeMap<>();
        saved.allSlices(saved.partitions())
                .forEach(slice -> names.computeIfAbsent(slice.partition(), _ -> new ArrayList<>())
                        .addAll(slice.fileNames()));
        if (!table.timeline().savepoints().contains(time)
                || find(time).filter(TimelineInstant::completed).isEmpty()) {
            table.lock().check();
            table.files().put(table.timelineFiles().inflight(time, Action.SAVEPOINT), new byte[0]);
            table.timelineFiles()
                    .complete(
                            time,
                            Action.SAVEPOINT,
                            table.newTime(),
                            new Bodies.HoodieSavepointMetadata(
                                    user,
                                    System.currentTimeMillis(),
                                    "",
                                    Maps.transformEntries(names, Bodies.HoodieSavepointPartitionMetadata::new)));
        }
        return names.values().stream().mapToLong(List::size).sum();
    }

    public void drop(String typed) {
        TimelineInstant savepoint = find(InstantTime.of(typed.strip()))
                .orElseThrow(() -> new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The table has no savepoint '%s'. Its savepoints are %s"
                                .formatted(typed, table.timeline().savepoints())));
        table.files().delete(table.timelineFiles().inflight(savepoint.time(), Action.SAVEPOINT));
        table.files().delete(savepoint.file().path());
    }

    private Optional<TimelineInstant> find(InstantTime time) {
        return table.timeline().instants().stream()
                .filter(instant ->
                        instant.is(Action.SAVEPOINT) && instant.time().equals(time))
                .findFirst();
    }

    /** Returns the table as a completed commit of the active timeline left it. */
    public static Snapshot snapshotAt(LockedTable table, Optional<String> typed) {
        Timeline timeline = table.snapshot().timeline();
        InstantTime time = typed.map(text -> InstantTime.of(text.strip()))
                .or(timeline::newest)
                .filter(timeline.committed().completed()::contains)
                .orElseThrow(() -> new TrinoException(
                        HUDI_INSTANT_UNAVAILABLE,
                        "'%s' is not a completed commit of the table's active timeline. Its $history lists those"
                                .formatted(typed.orElse("The latest"))));
        return table.snapshot().restrictTo(write -> !write.time().isAfter(time));
    }
}
