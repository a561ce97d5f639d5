/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ArchivedTimeline;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Looks through a replica's files for traces of writes that it does not hold as completed commits. Files replicate in
 * any order, and a Hudi commit does not name its predecessor. So a trace, such as a data file named after commit 2, is
 * the only sign that a replica with commit 3 lacks commit 2.
 */
final class ReplicaEvidence {
    private static final Pattern HISTORY_FILE = Pattern.compile("\\d+_(\\d+)_\\d+\\.parquet");

    private final TableAccess table;
    private final TableProperties properties;
    private final List<StoredFile> files;
    private final ListMultimap<String, StoredFile> byFolder;
    private final Supplier<List<Commit>> metadataCommits = Suppliers.memoize(this::loadMetadataCommits);
    private final Map<StoredFile, Optional<Map<String, List<StoredFile>>>> listings = new HashMap<>();

    ReplicaEvidence(TableAccess table, TableProperties properties, List<StoredFile> files) {
        this.table = table;
        this.properties = properties;
        this.files = files;
        this.byFolder = Multimaps.index(files, StoredFile::folder);
    }

    boolean hasArchive() {
        return properties.archiveFolders().stream().anyMatch(byFolder::containsKey);
    }

    /** Returns the newest archived instant. Only from table version 8 do the names of the archive's files show it. */
    Optional<InstantTime> archivedUpTo() {
        return newestInstant(filesIn(properties.historyFolder()));
    }

    /**
     * Returns whether the replica lacks a part of an archive that it needs. From table version 8, the completion time
     * of a log's commit decides which file slice the log belongs to, so an incomplete archive would misplace logs.
     */
    boolean lacksArchivedCompletionTimes() {
        if (!properties.mergeOnRead() || !properties.hasCompletionTimes() || !hasArchive()) {
            return false;
        }
        Map<String, Long> lengths = StoredFile.lengths(byFolder.get(properties.historyFolder()));
        return filesIn(properties.historyFolder()).noneMatch(file -> file.name().startsWith("manifest_"))
                || StorageErrors.whenReadable(() -> new ArchivedTimeline(table, properties.historyFolder()).files())
                        .filter(named -> named.stream()
                                .allMatch(file -> lengths.getOrDefault(file.path(), -1L) == file.length()))
                        .filter(named -> newestInstant(named.stream()).equals(archivedUpTo()))
                        .isEmpty();
    }

    private static Optional<InstantTime> newestInstant(Stream<StoredFile> historyFiles) {
        return historyFiles
                .map(file -> HISTORY_FILE.matcher(file.name()))
                .filter(Matcher::matches)
                .map(name -> InstantTime.of(name.group(1)))
                .max(naturalOrder());
    }

    Timeline metadataTimeline() {
        return Timeline.of(filesIn(MetadataTimeline.FOLDER + "/" + properties.timelineFolder())
                .toList());
    }

    /** Returns the parsed names of the metadata table's own base and log files. */
    Stream<FileName> metadataFiles() {
        return files.stream()
                .filter(file -> file.path().startsWith(MetadataTimeline.FOLDER + "/"))
                .flatMap(file -> FileName.parse(file.name()).stream());
    }

    /**
     * Returns the instants that rollbacks and restores have undone. A rollback or restore that cannot be read yet is
     * added to {@code gaps}.
     */
    Set<InstantTime> undone(Timeline timeline, Set<InstantTime> gaps) {
        Set<InstantTime> undone = new HashSet<>();
        for (TimelineInstant instant : Rollbacks.of(timeline)) {
            Optional<Set<InstantTime>> targets =
                    instant.completed() && instant.file().length() > 0
                            ? StorageErrors.whenReadable(() -> Rollbacks.targets(table, instant))
                            : Optional.empty();
            targets.ifPresentOrElse(undone::addAll, () -> gaps.add(instant.time()));
        }
        return undone;
    }

    /** Returns every instant that the replica shows a trace of, and that may be a write which changed rows. */
    Set<InstantTime> traces(Timeline timeline, List<Commit> commits) {
        Set<InstantTime> traces = new HashSet<>();
        timeline.instants().stream().filter(TimelineInstant::write).forEach(instant -> traces.add(instant.time()));

        commits.stream()
                .flatMap(commit -> commit.metadata().allWrites())
                .flatMap(write -> Stream.concat(write.previousInstant().stream(), write.baseInstant().stream()))
                .forEach(traces::add);
        List<StoredFile> listed = metadataListings(_ -> true).findFirst().stream()
                .flatMap(listing -> listing.values().stream().flatMap(List::stream))
                .toList();
        Stream.concat(files.stream().filter(file -> !file.path().startsWith(".hoodie/")), listed.stream())
                .flatMap(file -> FileName.parse(file.name()).stream())
                .forEach(name -> traces.add(name.instant()));

        // The metadata table records each write of the data table as a delta commit with the same instant. Its other
        // instants, such as its own compactions, are no sign of a write.
        Set<InstantTime> services = new HashSet<>();
        Set<InstantTime> recorded = new HashSet<>();
        filesIn(MetadataTimeline.FOLDER + "/" + properties.timelineFolder())
                .flatMap(file -> TimelineInstant.parse(file).stream())
                .forEach(instant -> (instant.is(Action.DELTACOMMIT) ? recorded : services).add(instant.time()));
        if (properties.initialVersion() >= 8) {
            metadataFiles().filter(FileName::log).forEach(name -> recorded.add(name.instant()));
        }
        if (!properties.hasCompletionTimes()) {
            // The logs of archived commits would all look unclaimed and be read, and they can be most of the table.
            Set<String> old =
                    hasArchive() ? listed.stream().map(StoredFile::path).collect(toImmutableSet()) : Set.of();
            traces.addAll(LogChains.ofData(table, files, commits).unclaimedWriters(old));
            recorded.addAll(metadataLogChains().unclaimedWriters(Set.of()));
        }
        recorded.stream()
                .filter(time -> time.text().length() == 17 && !time.initial() && !services.contains(time))
                .filter(time -> !duringRestore(timeline, time) && !mayBeArchivedService(timeline, time))
                .forEach(traces::add);

        // A compaction changes no row, so the snapshot is the same with it and without.
        timeline.instants().stream()
                .filter(instant ->
                        !instant.write() || instant.is(Action.COMPACTION) || instant.is(Action.LOGCOMPACTION))
                .filter(instant -> !instant.is(Action.SAVEPOINT))
                .forEach(instant -> traces.remove(instant.time()));
        return traces;
    }

    /** Returns whether the time falls within a restore, which the metadata table records under a new instant. */
    private static boolean duringRestore(Timeline timeline, InstantTime time) {
        return timeline.instants().stream()
                .anyMatch(instant -> instant.is(Action.RESTORE)
                        && !instant.time().isAfter(time)
                        && instant.completionTime()
                                .filter(end -> !time.isAfter(end))
                                .isPresent());
    }

    /**
     * Returns whether an instant that only the metadata table shows may be an archived clean or rollback, and so no
     * write. Table version 6 archives those earlier than the commits around them, though never past the metadata
     * table's last compaction. Had the instant been a write, the file listing of that compaction would show its files.
     */
    private boolean mayBeArchivedService(Timeline timeline, InstantTime time) {
        return !properties.hasCompletionTimes()
                && hasArchive()
                && Stream.of(Action.CLEAN, Action.ROLLBACK)
                        .flatMap(action -> timeline.instants().stream()
                                .filter(instant -> instant.is(action))
                                .limit(1))
                        .anyMatch(oldest -> time.isBefore(oldest.time()))
                && metadataListings(compacted -> compacted.isAfter(time))
                        .findAny()
                        .isPresent();
    }

    /** Returns the commits that follow a write whose only trace is a gap in the log numbers: see {@link LogChains}. */
    Set<InstantTime> afterUnknownWrites(Timeline timeline, List<Commit> commits, InstantTime archivedBefore) {
        if (properties.hasCompletionTimes()) {
            return Set.of();
        }
        LogChains data = LogChains.ofData(table, files, commits);
        LogChains metadata = metadataLogChains();
        Set<InstantTime> recorded =
                metadataCommits.get().stream().map(Commit::time).collect(toImmutableSet());
        // The metadata table may lag too: each instant that it has not recorded yet accounts for one of its gaps.
        List<InstantTime> unrecorded = timeline.instants().stream()
                .map(TimelineInstant::time)
                .filter(time -> !recorded.contains(time))
                .toList();
        return Stream.concat(
                        commits.stream().filter(commit -> data.holesBefore(commit, archivedBefore) > 0),
                        metadataCommits.get().stream()
                                .filter(commit -> metadata.holesBefore(commit, archivedBefore)
                                        > unrecorded.stream()
                                                .filter(time -> time.isBefore(commit.time()))
                                                .count()))
                .map(Commit::time)
                .collect(toImmutableSet());
    }

    /**
     * Returns the table's files by partition according to each readable base file of the metadata table's {@code files}
     * partition, newest first.
     */
    Stream<Map<String, List<StoredFile>>> metadataListings(Predicate<InstantTime> compactedAt) {
        return filesIn(MetadataTimeline.FOLDER + "/" + FilesIndex.PARTITION)
                .filter(file -> FileName.ofBaseFile(file.name()).map(FileName::instant).stream()
                        .anyMatch(compactedAt))
                .sorted(comparing((StoredFile file) ->
                                FileName.parse(file.name()).orElseThrow().instant())
                        .reversed())
                .flatMap(file -> listings
                        .computeIfAbsent(
                                file, _ -> StorageErrors.whenReadable(() -> FilesIndex.readBaseFile(table, file)))
                        .stream());
    }

    private LogChains metadataLogChains() {
        return LogChains.ofListing(
                table, filesIn(MetadataTimeline.FOLDER + "/" + FilesIndex.PARTITION), metadataCommits.get());
    }

    private List<Commit> loadMetadataCommits() {
        return Commit.loadReadable(table, metadataTimeline().writes()).stream()
                .filter(commit ->
                        !commit.metadata().writes(FilesIndex.PARTITION).isEmpty())
                .toList();
    }

    private Stream<StoredFile> filesIn(String folder) {
        return byFolder.get(folder).stream();
    }
}
