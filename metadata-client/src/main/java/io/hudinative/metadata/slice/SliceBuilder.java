/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.hudinative.metadata.log.LogFile;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.storage.BaseFile;
import io.hudinative.metadata.storage.FileName;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.storage.StoredFile;
import io.hudinative.metadata.time.InstantTime;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ArchivedTimeline;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import io.trino.filesystem.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Turns a partition's files into the slices of one snapshot.
 *
 * <p>The files that commits name are added to the listing. So one that is lost or cut stays in its slice, at its
 * committed length, and fails the read, where the listing alone would bring older rows back.
 */
public final class SliceBuilder {
    private final Location table;
    private final TableProperties properties;
    private final Timeline timeline;
    private final CommittedInstants committed;
    private final List<Commit> commits;
    private final Map<InstantTime, Commit> commitsByTime;
    private final ArchivedTimeline history;
    private final boolean createdSinceVersion8;

    /** @param commits the committed writes, or those of them that wrote to the files in question, by requested time */
    public SliceBuilder(
            Location table,
            TableProperties properties,
            Timeline timeline,
            CommittedInstants committed,
            List<Commit> commits,
            ArchivedTimeline history) {
        this.table = table;
        this.properties = properties;
        this.timeline = timeline;
        this.committed = committed;
        this.commits = commits;
        this.commitsByTime = Maps.uniqueIndex(commits, Commit::time);
        this.history = history;
        this.createdSinceVersion8 = properties.initialVersion() >= 8;
    }

    private static final class Candidate {
        private final String name;
        private final FileName parsed;
        private final List<LogFile.ByteRange> committed = new ArrayList<>(0);
        private final Set<InstantTime> writers = new HashSet<>(0);
        private Optional<String> requiredBase = Optional.empty();
        private boolean listed;
        private long length;
        private long modifiedMillis;

        Candidate(String name, FileName parsed) {
            this.name = name;
            this.parsed = parsed;
        }

        BaseFile baseFile() {
            return new BaseFile(name, length, modifiedMillis, Optional.empty());
        }
    }

    /**
     * @param folder where the partition lies, relative to the table
     */
    public PartitionSlices build(String partition, String folder, List<StoredFile> listing, ListingSource source) {
        Map<String, Candidate> files = HashMap.newHashMap(listing.size());
        for (StoredFile file : listing) {
            candidate(files, FileName.of(folder, file.path())).ifPresent(candidate -> {
                candidate.listed = true;
                candidate.length = file.length();
                candidate.modifiedMillis = file.modifiedMillis();
            });
        }
        Set<String> replaced = new HashSet<>();
        Set<InstantTime> undescribed = new HashSet<>();
        for (Commit commit : commits) {
            replaced.addAll(commit.metadata().replacedFileIds(partition));
            commit.metadata()
                    .writes(partition)
                    .forEach(
                            write -> candidate(files, write.fileName()).ifPresent(file -> record(file, commit, write)));
            if (commit.instant().file().length() == 0) {
                undescribed.add(commit.time());
            }
        }

        Map<String, List<Candidate>> groups = new TreeMap<>();
        for (Candidate file : files.values()) {
            if (!replaced.contains(file.parsed.fileId())) {
                groups.computeIfAbsent(file.parsed.fileId(), _ -> new ArrayList<>(1))
                        .add(file);
            }
        }
        boolean wholeLogs = source == ListingSource.FILES_INDEX && createdSinceVersion8;
        List<FileSlice> slices = new ArrayList<>(groups.size());
        for (List<Candidate> group : groups.values()) {
            if (source != ListingSource.METADATA_STORAGE && undescribed.isEmpty()) {
                dropStrays(group);
            }
            // It takes a log under each of its names.
            if (group.size() > 1) {
                followRenames(group);
            }
            slice(folder, group, undescribed, wholeLogs).ifPresent(slices::add);
        }
        return new PartitionSlices(partition, slices);
    }

    private static Optional<Candidate> candidate(Map<String, Candidate> files, String name) {
        return Optional.ofNullable(files.computeIfAbsent(
                name,
                _ -> FileName.parse(name)
                        .map(parsed -> new Candidate(name, parsed))
                        .orElse(null)));
    }

    private static void record(Candidate file, Commit commit, WriteStat write) {
        file.writers.add(commit.time());
        file.length = Math.max(file.length, write.fileSize());
        // Commits also name the logs of their failed task attempts, with no rows.
        if (file.parsed.log() && write.rows() + write.deletes() > 0) {
            file.committed.add(
                    new LogFile.ByteRange(write.logOffset(), write.fileSize(), write.rows() + write.deletes()));
            file.requiredBase = write.baseFileName();
        }
    }

    /** A retried task can leave a file under the instant of a commit that does not name it. */
    private void dropStrays(List<Candidate> group) {
        // Before table version 8 a log has its slice's instant, so only a whole group can be told to be stray.
        boolean logsTell = createdSinceVersion8 || Iterables.all(group, file -> file.parsed.log() && disowned(file));
        group.removeIf(file -> (logsTell || !file.parsed.log()) && disowned(file));
    }

    private boolean disowned(Candidate file) {
        Commit commit = file.writers.isEmpty() ? commitsByTime.get(file.parsed.instant()) : null;
        return commit != null && commit.metadata().disowns(file.name);
    }

    /** Unscheduling a compaction gives the logs that were written for it the names of the slice before, and tells no commit. */
    private void followRenames(List<Candidate> group) {
        List<Candidate> gone = group.stream()
                .filter(file -> !file.listed && file.parsed.log() && unplanned(timeline, file.parsed))
                .sorted(comparing(file -> file.parsed, FileName.LOG_ORDER))
                .toList();
        for (Candidate log : gone) {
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
                        .anyMatch(name -> name.log() && unplanned(timeline, name));
    }

    private static boolean unplanned(Timeline timeline, FileName log) {
        return timeline.find(log.instant()).isEmpty() && !timeline.committed().contains(log.instant());
    }

    private Optional<FileSlice> slice(
            String folder, List<Candidate> group, Set<InstantTime> undescribed, boolean wholeLogs) {

        Candidate first = group.isEmpty() ? null : group.getFirst();
        // Most groups of a large table, without the cost of the streams below.
        if (group.size() == 1 && !first.parsed.log() && committed.contains(first.parsed.instant())) {
            return Optional.of(new FileSlice(folder, Optional.of(first.baseFile()), List.of(), FileSlice.NO_LOGS));
        }
        // Of a retried task's two files, the commit names one.
        Optional<Candidate> base = group.stream()
                .filter(file -> !file.parsed.log() && committed.contains(file.parsed.instant()))
                .max(comparing((Candidate file) -> file.parsed.instant())
                        .thenComparing(file -> !file.writers.isEmpty())
                        .thenComparing(file -> file.name));
        InstantTime baseInstant = base.map(file -> file.parsed.instant()).orElse(InstantTime.BEGINNING);
        Optional<BaseFile> baseFile = base.map(Candidate::baseFile);

        List<Candidate> logs = group.stream()
                .filter(file -> file.parsed.log() && belongs(file, baseInstant, !undescribed.isEmpty()))
                .sorted(comparing(file -> file.parsed, FileName.LOG_ORDER))
                .toList();
        if (logs.isEmpty()) {
            return baseFile.map(_ -> new FileSlice(folder, baseFile, List.of(), FileSlice.NO_LOGS));
        }
        Set<InstantTime> writers = new HashSet<>(undescribed);
        for (Candidate log : logs) {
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
        return Optional.of(new FileSlice(folder, baseFile, logFiles, committed.narrowTo(writers)));
    }

    /** A block counts by its own instant, though a later commit may be the one that reports its file. */
    private List<InstantTime> commitsUpToLastReport(List<Candidate> logs) {
        InstantTime first = logs.getFirst().parsed.instant();
        InstantTime last = logs.stream()
                .flatMap(log -> log.writers.stream())
                .max(naturalOrder())
                .orElse(InstantTime.BEGINNING);
        return timeline.writeTimesBetween(first, last).stream()
                .filter(committed::contains)
                .toList();
    }

    private boolean belongs(Candidate log, InstantTime baseInstant, boolean unknownWriters) {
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
        return !instant.isBefore(baseInstant) || completionTime(instant).compareTo(baseInstant) >= 0;
    }

    private boolean pendingCompaction(InstantTime instant) {
        return timeline.find(instant)
                .filter(found -> found.is(Action.COMPACTION) || found.is(Action.COMMIT))
                .isPresent();
    }

    private InstantTime completionTime(InstantTime instant) {
        Optional<TimelineInstant> active = timeline.find(instant);
        return (active.isPresent() ? active.get().completionTime() : history.completionTime(instant)).orElse(instant);
    }

    private static LogFile logFile(Candidate log, boolean wholeLogs) {
        List<LogFile.ByteRange> committed = wholeLogs && log.writers.isEmpty()
                ? List.of(new LogFile.ByteRange(0, log.length))
                : List.copyOf(log.committed);
        return new LogFile(log.name, log.length, log.modifiedMillis, committed);
    }

    /** Gives the skeleton files of a metadata-only bootstrap their source files. */
    public static PartitionSlices withBootstrapSources(
            PartitionSlices slices, Function<FileSlice, StoredFile> sources) {
        List<FileSlice> attached = new ArrayList<>(slices.slices());
        attached.replaceAll(slice -> {
            BaseFile base = slice.base().orElse(null);
            if (base == null || !base.instant().equals(BootstrapIndex.INSTANT)) {
                return slice;
            }
            BaseFile both =
                    new BaseFile(base.name(), base.length(), base.modifiedMillis(), Optional.of(sources.apply(slice)));
            return new FileSlice(slice.partition(), Optional.of(both), slice.logs(), slice.committed());
        });
        return new PartitionSlices(slices.partition(), List.copyOf(attached));
    }
}
