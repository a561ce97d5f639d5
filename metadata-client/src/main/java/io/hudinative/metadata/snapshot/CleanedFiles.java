/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the files of a snapshot that Hudi's cleaner has deleted. A listing shows only what exists now, so without this
 * check an older snapshot would silently lose rows. The cleaner deletes only files that a later commit superseded, and
 * that commit's metadata shows which files there were.
 */
final class CleanedFiles {
    private final PartitionSlices slices;
    private final CommittedInstants committed;
    private final Set<String> listedNames;
    private final Set<String> listedGroups;
    private final boolean listingIsWhole;

    /** A file that is gone, and the commit from which on snapshots no longer need it. */
    record Loss(String path, InstantTime supersededBy) {}

    /** @param listingIsWhole false if the listing may leave out files that active commits name, as a replica's does */
    CleanedFiles(
            PartitionSlices slices, CommittedInstants committed, List<StoredFile> listing, boolean listingIsWhole) {
        this.slices = slices;
        this.committed = committed;
        this.listingIsWhole = listingIsWhole;
        this.listedNames = listing.stream()
                .map(file -> FileName.of(slices.partition(), file.path()))
                .collect(toImmutableSet());
        this.listedGroups = listedNames.stream()
                .flatMap(name -> FileName.parse(name).stream())
                .map(FileName::fileId)
                .collect(toImmutableSet());
    }

    /**
     * Finds the loss with the latest superseding commit, which bounds how far back the table can be read.
     *
     * @param later the commits that the snapshot leaves out, ordered by requested time
     */
    Optional<Loss> newestLoss(List<Commit> later, CompactedLogs compacted) {
        Set<String> createdLater = new HashSet<>();
        Loss newest = null;
        for (Commit commit : later) {
            List<String> lost = new ArrayList<>();
            for (WriteStat write : commit.metadata().writes(slices.partition())) {
                FileName.ofBaseFile(write.fileName()).ifPresent(base -> {
                    Optional<InstantTime> previous = write.previousInstant()
                            .or(() -> slices.find(base.fileId()).isEmpty()
                                    ? compacted.oldest(commit, slices.partition(), base.fileId())
                                    : Optional.empty())
                            .filter(committed::contains);
                    if (previous.isEmpty()) {
                        createdLater.add(base.fileId());
                    }
                    previous.filter(instant -> !reaches(base.fileId(), instant))
                            .map(instant -> base.fileId() + "_*_" + instant)
                            .or(() -> unlistedFile(base.fileId()))
                            .ifPresent(lost::add);
                });
            }
            for (String fileId : commit.metadata().replacedFileIds(slices.partition())) {
                if (slices.find(fileId).isEmpty() && !listedGroups.contains(fileId) && !createdLater.contains(fileId)) {
                    lost.add(fileId + "_*");
                }
                unlistedFile(fileId).ifPresent(lost::add);
            }
            if (!lost.isEmpty()) {
                newest = new Loss(StoredFile.join(slices.partition(), lost.getFirst()), commit.time());
            }
        }
        return Optional.ofNullable(newest);
    }

    private boolean reaches(String fileId, InstantTime instant) {
        return fileNames(fileId)
                .anyMatch(name -> !FileName.parse(name).orElseThrow().instant().isBefore(instant));
    }

    private Optional<String> unlistedFile(String fileId) {
        return fileNames(fileId)
                .filter(name -> listingIsWhole && !listedNames.contains(name))
                .findFirst();
    }

    private Stream<String> fileNames(String fileId) {
        return slices.find(fileId).stream().flatMap(slice -> slice.fileNames().stream());
    }
}
