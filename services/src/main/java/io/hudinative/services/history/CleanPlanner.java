/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.history;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileListing;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the files that no retained snapshot, savepoint or pending write needs. */
record CleanPlanner(Snapshot snapshot) {
    private static final String CHANGES_SUFFIX = ".cdc";

    /** Returns the commit from which on all is kept, or empty if that is every commit. */
    Optional<InstantTime> boundary(Policy policy) {
        List<InstantTime> commits = snapshot.timeline().writeTimes().toList();
        Optional<InstantTime> pending = snapshot.timeline().instants().stream()
                .filter(TimelineInstant::pendingWrite)
                .map(TimelineInstant::time)
                .findFirst();
        // A pending write has read the snapshot of the commit before it.
        return policy.earliest(commits)
                .flatMap(wanted -> commits.reversed().stream()
                        .filter(time ->
                                !time.isAfter(wanted) && pending.stream().allMatch(time::isBefore))
                        .findFirst())
                .map(this::beforeOverlappingReplacements);
    }

    /**
     * A replacecommit that began before the boundary and completed after a retained commit keeps its old files. Hudi would
     * archive it as cleaned, and those files would count again, so the boundary moves back to it.
     */
    private InstantTime beforeOverlappingReplacements(InstantTime wanted) {
        InstantTime boundary = wanted;
        Cursor first = firstCursorFrom(boundary);
        for (TimelineInstant write : snapshot.timeline().writes().reversed()) {
            if (write.is(Action.REPLACECOMMIT)
                    && write.time().isBefore(boundary)
                    && write.cursor().isAfter(first)) {
                boundary = write.time();
                first = firstCursorFrom(boundary);
            }
        }
        return boundary;
    }

    private Cursor firstCursorFrom(InstantTime time) {
        return snapshot.timeline().writes().stream()
                .filter(write -> !write.time().isBefore(time))
                .map(TimelineInstant::cursor)
                .min(naturalOrder())
                .orElseThrow();
    }

    interface Policy {
        Optional<InstantTime> earliest(List<InstantTime> commits);
    }

    /** Returns the partitions in which a commit before the boundary has superseded a file, and that no clean has seen since. */
    List<String> touchedBefore(InstantTime boundary) {
        InstantTime cleaned = new Retention(snapshot.table(), snapshot.timeline()).earliestRetained();
        return snapshot.commits().stream()
                .filter(commit -> commit.time().isBefore(boundary))
                .flatMap(commit -> commit.metadata().partitions().stream()
                        .filter(partition ->
                                !commit.metadata().replacedFileIds(partition).isEmpty()
                                        || (!commit.time().isBefore(cleaned)
                                                && rewritesFiles(commit.metadata(), partition))))
                .distinct()
                .toList();
    }

    /** Hudi's compaction names no earlier slice for a file group that had only logs. */
    private static boolean rewritesFiles(CommitMetadata commit, String partition) {
        return commit.operation().equals("COMPACT")
                || commit.writes(partition).stream()
                        .anyMatch(write -> !FileName.isLog(write.fileName())
                                && write.previousInstant().isPresent());
    }

    /**
     * Returns the names of the files to delete, by partition.
     *
     * @param boundary is empty to keep only the present snapshot
     */
    SetMultimap<String, String> superseded(
            FileListing listing, List<String> partitions, Optional<InstantTime> boundary) {
        List<Snapshot> kept = new ArrayList<>(List.of(snapshot));
        boundary.ifPresent(time -> {
            Cursor first = firstCursorFrom(time);
            // Time travel goes by requested times, and a change feed by completion.
            kept.add(snapshot.restrictTo(write -> write.time().isBefore(time)));
            kept.add(snapshot.restrictTo(write -> write.cursor().isBefore(first)));
        });
        Set<String> saved = Savepoints.files(snapshot).values().stream()
                .flatMap(Set::stream)
                .collect(toImmutableSet());
        SetMultimap<String, String> names = TreeMultimap.create();
        for (List<String> batch : Lists.partition(partitions, 256)) {
            listing.files(batch).forEach((partition, files) -> {
                List<FileSlice> slices = slices(kept, partition).orElse(null);
                if (slices == null) {
                    return;
                }
                Set<String> needed = slices.stream()
                        .flatMap(slice -> slice.fileNames().stream())
                        .collect(toImmutableSet());
                Map<String, InstantTime> neededFrom = slices.stream()
                        .collect(toImmutableMap(FileSlice::fileId, FileSlice::firstInstant, Comparators::min));
                for (StoredFile file : files) {
                    FileName.parse(file.name().replaceFirst(Pattern.quote(CHANGES_SUFFIX) + "$", ""))
                            .filter(name -> !needed.contains(file.name()) && !saved.contains(file.path()))
                            .filter(name -> boundary.stream()
                                    .allMatch(time -> name.instant()
                                            .isBefore(Comparators.min(
                                                    time, neededFrom.getOrDefault(name.fileId(), time)))))
                            .ifPresent(_ -> names.put(partition, file.name()));
                }
            });
        }
        return names;
    }

    /** Returns empty if an earlier clean has kept less than this one is asked to. */
    private static Optional<List<FileSlice>> slices(List<Snapshot> states, String partition) {
        try {
            return Optional.of(states.stream()
                    .flatMap(state -> state.slices(partition).slices().stream())
                    .toList());
        } catch (TrinoException e) {
            if (HUDI_INSTANT_UNAVAILABLE.matches(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
