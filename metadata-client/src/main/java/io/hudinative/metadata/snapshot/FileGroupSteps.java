/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static java.util.Comparator.comparing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Replacement;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Gives the slice of each file group before and after each commit, which is what a change feed compares. Each slice is
 * built from just the commits that wrote the slice before it, so a commit costs as much in a long range as in a short
 * one.
 */
public final class FileGroupSteps {
    private final Snapshot end;
    private final SnapshotListing listing;
    private final Set<InstantTime> savepointed;
    private final ListMultimap<String, Commit> commitsByPartition = ArrayListMultimap.create();

    /** One commit's change to one file group. The commit's metadata is narrowed to what it did to that group. */
    public record Step(Commit commit, Optional<FileSlice> before, Optional<FileSlice> after) {}

    FileGroupSteps(Snapshot end, SnapshotListing listing) {
        this.end = end;
        this.listing = listing;
        this.savepointed = Set.copyOf(Sets.filter(
                end.timeline().committed().completed(),
                time -> time.isBefore(end.timeline().committed().archivedBefore())));
        end.commits().stream()
                .sorted(comparing(commit -> commit.instant().cursor()))
                .forEach(commit ->
                        commit.metadata().partitions().forEach(partition -> commitsByPartition.put(partition, commit)));
    }

    /**
     * Returns the steps of the wanted commits in these partitions, or fails if the cleaner has deleted a file of one.
     */
    public List<Step> of(List<String> partitions, Predicate<Commit> wanted) {
        List<Step> steps = new ArrayList<>();
        for (SnapshotListing.Listed listed : listing.listFiles(partitions)) {
            ListMultimap<String, StoredFile> files = ArrayListMultimap.create();
            listed.files().forEach(file -> name(listed, file).ifPresent(name -> files.put(name.fileId(), file)));
            ListMultimap<String, Commit> groups =
                    byFileGroup(commitsByPartition.get(listed.partition()), listed.partition());
            ListMultimap<String, Commit> afterSnapshot =
                    byFileGroup(listing.commitsAfterSnapshot(listed), listed.partition());
            groups.asMap().forEach((fileId, commits) -> {
                if (commits.stream().anyMatch(wanted)) {
                    new Group(listed, files.get(fileId), List.copyOf(commits), afterSnapshot.get(fileId))
                            .follow(wanted, steps);
                }
            });
        }
        return steps;
    }

    private static ListMultimap<String, Commit> byFileGroup(List<Commit> commits, String partition) {
        ListMultimap<String, Commit> groups = ArrayListMultimap.create();
        Set<String> replaced = new HashSet<>();
        for (Commit commit : commits) {
            CommitMetadata metadata = commit.metadata();
            Map<String, CommitMetadata> named = metadata.byFileGroup(partition);
            if (Replacement.emptiesPartition(metadata, partition)) {
                // A commit that empties the partition also ends the groups that were replaced and then filled again,
                // although it does not name them.
                Sets.difference(replaced, named.keySet()).stream()
                        .filter(fileId -> !groups.get(fileId)
                                .getLast()
                                .metadata()
                                .writes(partition)
                                .isEmpty())
                        .forEach(fileId -> groups.put(
                                fileId, new Commit(commit.instant(), metadata.replacing(partition, fileId))));
            }
            named.forEach((fileId, own) -> groups.put(fileId, new Commit(commit.instant(), own)));
            replaced.addAll(metadata.replacedFileIds(partition));
        }
        return groups;
    }

    private static Optional<FileName> name(SnapshotListing.Listed listed, StoredFile file) {
        return FileName.parse(FileName.of(listed.partition(), file.path()));
    }

    private final class Group {
        private final SnapshotListing.Listed listed;
        private final List<Commit> commits;
        private final Map<String, StoredFile> files;
        private final Set<String> unreported;
        private final List<Commit> afterSnapshot;
        private final List<Commit> writers = new ArrayList<>();
        private boolean checked;

        Group(SnapshotListing.Listed listed, List<StoredFile> files, List<Commit> commits, List<Commit> afterSnapshot) {
            this.listed = listed;
            this.afterSnapshot = afterSnapshot;
            this.commits = commits;
            this.files = Maps.uniqueIndex(files, file -> FileName.of(listed.partition(), file.path()));
            this.unreported = new HashSet<>(this.files.keySet());
            Stream.concat(commits.stream(), afterSnapshot.stream())
                    .flatMap(this::fileNames)
                    .forEach(unreported::remove);
        }

        void follow(Predicate<Commit> wanted, List<Step> steps) {
            for (Commit commit : commits) {
                if (!wanted.test(commit)) {
                    writers.add(commit);
                    continue;
                }
                Cursor cursor = commit.instant().cursor();
                Optional<FileSlice> before = state(write -> write.cursor().isBefore(cursor));
                writers.add(commit);
                Optional<FileSlice> after = state(write -> !write.cursor().isAfter(cursor));
                steps.add(new Step(commit, before, after));
                after.ifPresent(slice -> {
                    Set<String> current = Set.copyOf(slice.fileNames());
                    // A replace commit stays, as it keeps out the older files of a group that was filled again.
                    writers.removeIf(
                            writer -> writer.metadata().replacedFileIds().isEmpty()
                                    && fileNames(writer).noneMatch(current::contains));
                });
            }
        }

        private Optional<FileSlice> state(Predicate<TimelineInstant> visible) {
            Cancellation.check();
            CommittedInstants committed = end.timeline()
                    .committed()
                    .filter(time -> visible.test(end.timeline().find(time).orElseThrow()), savepointed);
            List<StoredFile> known = Stream.concat(
                            unreported.stream(), writers.stream().flatMap(this::fileNames))
                    .distinct()
                    .map(files::get)
                    .filter(Objects::nonNull)
                    .toList();
            SnapshotListing.Listed own =
                    new SnapshotListing.Listed(listed.partition(), known, listed.source(), listed.later());
            PartitionSlices slices = listing.build(
                    own,
                    committed,
                    writers.stream().sorted(comparing(Commit::time)).toList());
            // The cleaner removes the oldest files first, so only the first state can have lost one that no commit
            // names.
            if (!checked
                    || slices.slices().stream()
                            .anyMatch(slice -> !files.keySet().containsAll(slice.fileNames()))) {
                checked = true;
                listing.checkNotCleaned(slices, own, committed, laterCommits(visible), () -> end.restrictTo(visible));
            }
            return slices.slices().stream().findFirst();
        }

        private List<Commit> laterCommits(Predicate<TimelineInstant> visible) {
            return Stream.concat(
                            commits.stream().filter(commit -> !visible.test(commit.instant())), afterSnapshot.stream())
                    .sorted(comparing(Commit::time))
                    .toList();
        }

        private Stream<String> fileNames(Commit commit) {
            return commit.metadata().writes(listed.partition()).stream().map(WriteStat::fileName);
        }
    }
}
