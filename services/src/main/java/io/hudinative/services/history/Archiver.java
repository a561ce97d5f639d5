/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.history;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;

import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.writer.plan.TrinoOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Moves the oldest actions of a timeline to its archive, from table version 8 on. Readers take every instant before
 * the active timeline for committed, so archival stops before anything of which that would not be true.
 */
public record Archiver(LockedTable table) {
    private static final Set<Action> ARCHIVED =
            Set.of(Action.COMMIT, Action.DELTACOMMIT, Action.REPLACECOMMIT, Action.CLEAN, Action.ROLLBACK);

    public static boolean isDue(Snapshot snapshot) {
        return !candidates(snapshot).isEmpty();
    }

    /** Archives the table's timeline and then that of its metadata table, and returns the number of actions moved. */
    public long archive() {
        List<TimelineInstant> instants = candidates(table.snapshot());
        move(table.timelineFiles(), table.properties().historyFolder(), instants);
        table.metadata().ifPresent(metadata -> {
            Timeline timeline = metadata.timeline().timeline().unrestricted();
            // Hudi looks in the metadata table for each action that the data table can still roll back.
            Stream<InstantTime> active = table.timeline().instants().stream()
                    .filter(instant -> instant.write() || !instant.completed())
                    .limit(1)
                    .map(TimelineInstant::time);
            move(
                    TimelineFiles.ofMetadata(table.files(), metadata.timeline().properties()),
                    MetadataTimeline.FOLDER + "/"
                            + metadata.timeline().properties().historyFolder(),
                    oldest(timeline, table.properties(), Stream.concat(active, uncompacted(timeline, timeline))));
        });
        return instants.size();
    }

    private static List<TimelineInstant> candidates(Snapshot snapshot) {
        Timeline timeline = snapshot.timeline();
        if (!snapshot.properties().hasCompletionTimes()
                || timeline.writes().size() <= snapshot.properties().positive("hoodie.keep.max.commits", 30)) {
            return List.of();
        }
        return oldest(
                timeline,
                snapshot.properties(),
                Stream.of(
                                timeline.savepoints().stream(),
                                lastCheckpoints(snapshot),
                                Stream.of(Cleaner.boundary(snapshot)
                                        .flatMap(boundary -> commitBefore(timeline, boundary))
                                        .orElse(InstantTime.BEGINNING)),
                                snapshot.commits().stream()
                                        .filter(commit -> keepsReplacedFiles(snapshot, commit))
                                        .limit(1)
                                        .map(Commit::time),
                                snapshot.index(FilesIndex.PARTITION).stream()
                                        .flatMap(metadata -> uncompacted(
                                                timeline, metadata.timeline().timeline())))
                        .flatMap(limits -> limits));
    }

    /** Hudi's streaming jobs look for their checkpoints in the active timeline alone, and start over if they find none. */
    private static Stream<InstantTime> lastCheckpoints(Snapshot snapshot) {
        Map<String, InstantTime> byJob = new HashMap<>();
        if (!new TrinoOptions(snapshot.properties()).soleWriter()) {
            snapshot.commits()
                    .forEach(commit ->
                            commit.metadata().checkpointedJob().ifPresent(job -> byJob.put(job, commit.time())));
        }
        return byJob.values().stream();
    }

    /** Hudi reads the metadata table's log blocks only of active instants. So an instant stays until a compaction has merged those. */
    private static Stream<InstantTime> uncompacted(Timeline timeline, Timeline metadata) {
        InstantTime compaction = metadata.writes().reversed().stream()
                .filter(write -> write.is(Action.COMMIT))
                .map(TimelineInstant::time)
                .findFirst()
                .orElse(InstantTime.BEGINNING);
        return timeline.completed().stream()
                .filter(instant -> ARCHIVED.contains(instant.action())
                        && !instant.cursor().completed().isBefore(compaction))
                .map(TimelineInstant::time)
                .limit(1);
    }

    /** Hudi's readers know a replaced file group only from the active timeline. */
    private static boolean keepsReplacedFiles(Snapshot snapshot, Commit commit) {
        Map<String, Set<String>> replaced = commit.metadata().replacedFileIds();
        return !replaced.isEmpty()
                && Cleaner.listing(snapshot).files(List.copyOf(replaced.keySet())).entrySet().stream()
                        .anyMatch(files -> files.getValue().stream()
                                .flatMap(file -> FileName.parse(file.name()).stream())
                                .anyMatch(name -> replaced.get(files.getKey()).contains(name.fileId())
                                        && name.instant().isBefore(commit.time())));
    }

    private static Optional<InstantTime> commitBefore(Timeline timeline, InstantTime time) {
        return timeline.writeTimes().filter(time::isAfter).max(naturalOrder());
    }

    private static List<TimelineInstant> oldest(
            Timeline timeline, TableProperties options, Stream<InstantTime> limits) {
        List<TimelineInstant> writes = timeline.writes();
        int kept = options.positive("hoodie.keep.min.commits", 20);
        if (writes.size() <= kept) {
            return List.of();
        }
        Stream<InstantTime> beforePending = timeline.instants().stream()
                .filter(not(TimelineInstant::completed))
                .limit(1)
                .map(pending -> commitBefore(timeline, pending.time()).orElse(InstantTime.BEGINNING));
        // A long write began early and completed late, and the consumers of changes have yet to read it.
        Stream<InstantTime> completedLast = writes.stream()
                .sorted(comparing(TimelineInstant::cursor).reversed())
                .limit(kept)
                .map(TimelineInstant::time);
        InstantTime limit = Streams.concat(limits, beforePending, completedLast)
                .reduce(writes.get(writes.size() - kept).time(), Comparators::min);
        // The last archived action is a commit, so that no commit is left before an archived clean or rollback.
        InstantTime last = commitBefore(timeline, limit).orElse(InstantTime.BEGINNING);
        return timeline.completed().stream()
                .filter(instant ->
                        ARCHIVED.contains(instant.action()) && !instant.time().isAfter(last))
                .toList();
    }

    private void move(TimelineFiles timeline, String archive, List<TimelineInstant> instants) {
        if (instants.isEmpty()) {
            return;
        }
        new ArchiveWriter(table, timeline, archive).add(instants);
        table.lock().check();
        table.files()
                .delete(instants.stream()
                        .flatMap(instant -> TimelineFiles.startedAs(instant).stream()
                                .flatMap(action -> Stream.of(
                                        timeline.inflight(instant.time(), action),
                                        timeline.requested(instant.time(), action))))
                        .toList());
        // One at a time and oldest first, so that a failure leaves no gap.
        instants.forEach(instant -> table.files().delete(instant.file().path()));
        table.changed();
    }
}
