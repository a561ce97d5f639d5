/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.filesystem.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Turns a partition's files into the slices of one snapshot.
 *
 * <p>The files that commits name are added to the listing. So one that is lost or cut stays in its slice, at its
 * committed length, and fails the read, where the listing alone would bring older rows back.
 */
public final class SliceBuilder {
    private final Location table;
    private final CommitHistory history;
    private final TableProperties properties;
    private final Timeline timeline;
    private final CommittedInstants committed;
    private final boolean createdSinceVersion8;

    public SliceBuilder(Location table, CommitHistory history) {
        this.table = table;
        this.history = history;
        this.properties = history.properties();
        this.timeline = history.timeline();
        this.committed = history.committed();
        this.createdSinceVersion8 = history.logsNamedForCommits();
    }

    /**
     * @param folder where the partition lies, relative to the table
     * @param mayListStrays whether the listing can hold a file of this archived instant that its commit does not name
     */
    public PartitionSlices build(
            String partition,
            String folder,
            List<StoredFile> listing,
            ListingSource source,
            Predicate<InstantTime> mayListStrays) {
        Map<String, GroupFile> files = HashMap.newHashMap(listing.size());
        for (StoredFile file : listing) {
            candidate(files, FileName.of(folder, file.path())).ifPresent(candidate -> {
                candidate.listed = true;
                candidate.length = file.length();
                candidate.modifiedMillis = file.modifiedMillis();
            });
        }
        Set<InstantTime> emptyCommits = new HashSet<>();
        for (Commit commit : history.commits()) {
            commit.metadata()
                    .writes(partition)
                    .forEach(write -> candidate(files, write.fileName()).ifPresent(file -> file.record(commit, write)));
            if (commit.instant().file().length() == 0) {
                emptyCommits.add(commit.time());
            }
        }

        Map<String, List<GroupFile>> groups = new TreeMap<>();
        files.values()
                .forEach(file -> groups.computeIfAbsent(file.parsed.fileId(), _ -> new ArrayList<>(1))
                        .add(file));
        if (source != ListingSource.METADATA_STORAGE) {
            // Strays go first: their search reads all of an archive file, which then also serves the replacements.
            if (emptyCommits.isEmpty()) {
                groups.values().forEach(new StrayFiles(history, mayListStrays)::removeFrom);
            }
            groups.forEach(new ReplacedFiles(history, partition)::removeFrom);
        }

        boolean wholeLogs = source == ListingSource.FILES_INDEX && createdSinceVersion8;
        List<FileSlice> slices = new ArrayList<>(groups.size());
        for (List<GroupFile> group : groups.values()) {
            // A renamed log is in its group twice, under its old name and its new one.
            if (group.size() > 1) {
                followRenames(group);
            }
            slice(folder, group, emptyCommits, wholeLogs).ifPresent(slices::add);
        }
        return new PartitionSlices(partition, slices);
    }

    private static Optional<GroupFile> candidate(Map<String, GroupFile> files, String name) {
        return Optional.ofNullable(files.computeIfAbsent(
                name,
                _ -> FileName.parse(name)
                        .map(parsed -> new GroupFile(name, parsed))
                        .orElse(null)));
    }

    /**
     * Matches renamed logs with the commits that wrote them. When a planned compaction is called off, Hudi renames the
     * logs that were written for it after the slice before, and no commit records the new names.
     */
    private void followRenames(List<GroupFile> group) {
        List<GroupFile> gone = group.stream()
                .filter(file -> !file.listed && file.parsed.log() && namedForUnknownInstant(timeline, file.parsed))
                .sorted(comparing(file -> file.parsed, FileName.LOG_ORDER))
                .toList();
        for (GroupFile log : gone) {
            group.stream()
                    .filter(file -> file.parsed.log()
                            && file.writers.isEmpty()
                            && file.length == log.length
                            && file.parsed.instant().compareTo(log.parsed.instant()) < 0)
                    .min(comparing(file -> file.parsed, FileName.LOG_ORDER))
                    .ifPresent(renamed -> {
                        renamed.writers.addAll(log.writers);
                        renamed.committed.addAll(log.committed);
                        group.remove(log);
                    });
        }
    }

    /** Whether one of the files is a log of a compaction that is no longer planned. */
    public static boolean mayHaveRenamed(TableProperties properties, Timeline timeline, List<StoredFile> files) {
        return properties.mergeOnRead()
                && !properties.hasCompletionTimes()
                && files.stream()
                        .flatMap(file -> FileName.parse(file.name()).stream())
                        .anyMatch(name -> name.log() && namedForUnknownInstant(timeline, name));
    }

    private static boolean namedForUnknownInstant(Timeline timeline, FileName log) {
        return timeline.find(log.instant()).isEmpty() && !timeline.committed().contains(log.instant());
    }

    private Optional<FileSlice> slice(
            String folder, List<GroupFile> group, Set<InstantTime> emptyCommits, boolean wholeLogs) {

        GroupFile first = group.isEmpty() ? null : group.getFirst();
        // Most groups of a large table are a single base file, which is worth handling without the streams below.
        if (group.size() == 1 && !first.parsed.log() && committed.contains(first.parsed.instant())) {
            return Optional.of(FileSlice.ofBase(folder, first.baseFile()));
        }
        // A retried task leaves two base files with one instant. The one that the commit names wins.
        Optional<GroupFile> base = group.stream()
                .filter(file -> !file.parsed.log() && committed.contains(file.parsed.instant()))
                .max(comparing((GroupFile file) -> file.parsed.instant())
                        .thenComparing(file -> !file.writers.isEmpty())
                        .thenComparing(file -> file.name));
        InstantTime baseInstant = base.map(file -> file.parsed.instant()).orElse(InstantTime.BEGINNING);
        Optional<BaseFile> baseFile = base.map(GroupFile::baseFile);

        List<GroupFile> logs = group.stream()
                .filter(file -> file.parsed.log() && belongsToSlice(file, baseInstant, !emptyCommits.isEmpty()))
                .sorted(comparing(file -> file.parsed, FileName.LOG_ORDER))
                .toList();
        if (logs.isEmpty()) {
            return baseFile.map(file -> FileSlice.ofBase(folder, file));
        }
        Set<InstantTime> writers = new HashSet<>(emptyCommits);
        for (GroupFile log : logs) {
            writers.addAll(log.writers);
            if (committed.completed().contains(log.parsed.instant())) {
                writers.add(log.parsed.instant());
            }
            Optional<InstantTime> required =
                    log.requiredBase.flatMap(FileName::parse).map(FileName::instant);
            if (required.isPresent()
                    && committed.contains(required.get())
                    && required.get().isAfter(baseInstant)) {
                throw StorageErrors.missing(table, StoredFile.join(folder, log.requiredBase.get()), null);
            }
        }
        if (!createdSinceVersion8) {
            writers.addAll(commitsUpToLastReport(logs));
        }
        List<LogFile> logFiles =
                logs.stream().map(log -> logFile(log, wholeLogs)).collect(toImmutableList());
        // In an upgraded table, an older log bears the instant of its base file or of a compaction that is not visible.
        boolean namedForCommits = createdSinceVersion8
                || (properties.hasCompletionTimes()
                        && base.isPresent()
                        && logs.stream()
                                .allMatch(log ->
                                        !log.instant().equals(baseInstant) && committed.contains(log.instant())));
        return Optional.of(new FileSlice(folder, baseFile, logFiles, committed.narrowTo(writers), namedForCommits));
    }

    /**
     * Returns the commits whose blocks may lie in these logs. A block counts if the instant in its header is committed,
     * even where only a later commit names its file.
     */
    private List<InstantTime> commitsUpToLastReport(List<GroupFile> logs) {
        InstantTime first = logs.getFirst().parsed.instant();
        InstantTime last = logs.stream()
                .flatMap(log -> log.writers.stream())
                .max(naturalOrder())
                .orElse(InstantTime.BEGINNING);
        return timeline.writeTimesBetween(first, last).stream()
                .filter(committed::contains)
                .toList();
    }

    private boolean belongsToSlice(GroupFile log, InstantTime baseInstant, boolean unknownWriters) {
        InstantTime instant = log.parsed.instant();
        // A log of version 6 is named for its slice, which may be that of a compaction that is not visible.
        boolean sliceNamed = !properties.hasCompletionTimes()
                || (!createdSinceVersion8 && !log.writers.isEmpty() && !log.writers.contains(instant));
        if (sliceNamed) {
            return !instant.isBefore(baseInstant)
                    && (!log.writers.isEmpty()
                            || unknownWriters
                            || committed.contains(instant)
                            || pendingCompaction(instant));
        }
        if (!committed.contains(instant)) {
            return false;
        }
        // A write that began before a compaction and completed after it is not in that compaction's base file.
        return !instant.isBefore(baseInstant) || history.completionTime(instant).compareTo(baseInstant) >= 0;
    }

    private boolean pendingCompaction(InstantTime instant) {
        return timeline.find(instant)
                .filter(found -> found.is(Action.COMPACTION) || found.is(Action.COMMIT))
                .isPresent();
    }

    private static LogFile logFile(GroupFile log, boolean wholeLogs) {
        List<LogFile.ByteRange> committed = wholeLogs && log.writers.isEmpty()
                ? List.of(new LogFile.ByteRange(0, log.length))
                : List.copyOf(log.committed);
        return new LogFile(log.name, log.length, log.modifiedMillis, committed);
    }
}
