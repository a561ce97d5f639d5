/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.slice.StorageListing;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Detects a commit whose completed file was lost from the timeline. Such a commit looks like a pending write, so its
 * rows would silently vanish. But writers and the cleaner build only on committed data, so their later actions reveal
 * it.
 */
final class LostCommits {
    private static final int FIRST_VERSION_WHOSE_CLEANER_WAITS = 6;

    private final TableAccess table;
    private final Timeline timeline;
    private final Map<InstantTime, TimelineInstant> overtaken;

    LostCommits(TableAccess table, Timeline timeline) {
        this.table = table;
        this.timeline = timeline;
        InstantTime newest = timeline.completed().stream()
                .map(TimelineInstant::time)
                .max(naturalOrder())
                .orElse(InstantTime.BEGINNING);
        // A restore turns commits into pending writes, whatever has built on them.
        boolean restoring =
                timeline.instants().stream().anyMatch(instant -> instant.is(Action.RESTORE) && !instant.completed());
        this.overtaken = timeline.instants().stream()
                .filter(instant -> !restoring
                        && instant.write()
                        && instant.state() == TimelineInstant.State.INFLIGHT
                        && !instant.is(Action.LOGCOMPACTION)
                        && instant.time().isBefore(newest))
                .collect(toImmutableMap(TimelineInstant::time, instant -> instant));
    }

    /**
     * Returns the inflight writes that are older than some completed action. Only these can be shown to be lost
     * commits.
     */
    Set<InstantTime> suspects() {
        return overtaken.keySet();
    }

    /** Fails if the table has data files and no instant at all, which would otherwise read as a table without rows. */
    void checkTimelineExists(TableProperties properties) {
        if (!timeline.instants().isEmpty()) {
            return;
        }
        StorageListing storage = new StorageListing(table);
        Optional<StoredFile> data = storage.files(List.copyOf(storage.partitions())).values().stream()
                .flatMap(List::stream)
                .filter(file -> FileName.parse(file.name()).isPresent())
                .findFirst();
        // The table's first write may have begun meanwhile.
        if (data.isPresent()
                && table.storage().listInstants(properties.timelineFolder()).isEmpty()) {
            throw new TrinoException(
                    HUDI_MISSING_FILE,
                    "Hudi table %s has data files, such as %s, but no instant in %s. Restore the timeline"
                            .formatted(table.location(), data.get().path(), properties.timelineFolder()));
        }
    }

    /** Fails if a later commit continues a pending write's file, or if the cleaner has passed that write. */
    void checkTimeline(TableProperties properties, List<Commit> commits) {
        // Logs are written for a compaction's base file before that exists, and the cleaner does not wait for one.
        List<TimelineInstant> suspects = overtaken.values().stream()
                .filter(instant -> !instant.is(Action.COMPACTION))
                .toList();
        if (suspects.isEmpty()) {
            return;
        }
        Set<InstantTime> builtOn =
                commits.stream().flatMap(LostCommits::instantsBuiltOn).collect(toImmutableSet());
        for (TimelineInstant suspect : suspects) {
            if (builtOn.contains(suspect.time())
                    || (properties.version() >= FIRST_VERSION_WHOSE_CLEANER_WAITS
                            && new Retention(table, timeline).cleanedPast(suspect.time()))) {
                throw lost(suspect);
            }
        }
    }

    /**
     * Fails if a pending write's base file is the oldest of its group, though it is a compaction's or has committed
     * logs.
     *
     * @param stored the partition's files on storage
     * @param completedSince the commits that have completed since the timeline was listed
     */
    void checkFiles(
            PartitionSlices slices,
            List<StoredFile> stored,
            List<Commit> commits,
            Supplier<List<Commit>> completedSince) {
        if (stored.isEmpty()) {
            return;
        }
        Map<String, List<FileName>> groups = stored.stream()
                .flatMap(file -> FileName.parse(file.name()).stream())
                .collect(groupingBy(FileName::fileId));
        commits.forEach(commit -> groups.keySet().removeAll(commit.metadata().replacedFileIds(slices.partition())));
        groups.forEach((fileId, files) -> {
            InstantTime oldest = Collections.min(Lists.transform(files, FileName::instant));
            TimelineInstant suspect = overtaken.get(oldest);
            if (suspect == null
                    || files.stream()
                            .noneMatch(file -> !file.log() && file.instant().equals(oldest))) {
                return;
            }
            boolean logsAlone =
                    slices.find(fileId).filter(slice -> slice.base().isEmpty()).isPresent()
                            && !FileName.isFixedId(fileId);
            if ((suspect.is(Action.COMPACTION) || logsAlone)
                    && completedSince.get().stream()
                            .noneMatch(commit -> commit.time().equals(oldest))) {
                throw lost(suspect);
            }
        });
    }

    private static Stream<InstantTime> instantsBuiltOn(Commit commit) {
        // A group of logs alone is named for its first log, committed or not, and a compaction passes that name on.
        boolean rewrites = !commit.metadata().tableService();
        return commit.metadata().allWrites().flatMap(write -> {
            boolean rewrote = rewrites && FileName.ofBaseFile(write.fileName()).isPresent();
            return Stream.concat(
                    write.baseInstant().stream(), rewrote ? write.previousInstant().stream() : Stream.of());
        });
    }

    private TrinoException lost(TimelineInstant commit) {
        return new TrinoException(
                HUDI_MISSING_FILE,
                "Commit %s of Hudi table %s has %s but no completed file, though later commits or cleans build on it. Restore that file to the timeline"
                        .formatted(
                                commit.time(), table.location(), commit.file().path()));
    }
}
