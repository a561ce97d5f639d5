/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.index;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Iterables;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.StorageListing;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.writer.plan.WriteRules;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Gives a table a metadata table, with the one index that every other needs: the listing of its files. */
record FileListingBuild(LockedTable table) {
    private static final String BUILT = "trino.metadata-table.built";

    void run() {
        Snapshot snapshot = table.snapshot();
        table.timeline().instants().stream()
                .filter(instant -> !instant.completed() && !instant.is(Action.COMPACTION))
                .findFirst()
                .ifPresent(instant -> {
                    throw table.table()
                            .conflict("the %s %s is pending, and would be missing from a new metadata table"
                                    .formatted(instant.action().label(), instant.time()));
                });
        new WriteRules(table.files().location(), table.properties(), snapshot.definition()).checkTable();
        StorageListing storage = new StorageListing(table.access());
        Map<String, Map<String, Long>> sizes = new TreeMap<>();
        for (List<String> batch : Iterables.partition(storage.partitions(), 256)) {
            storage.files(batch).forEach((partition, files) -> {
                List<FileSlice> slices = snapshot.slices(partition).slices();
                Map<String, InstantTime> bases =
                        slices.stream().collect(toImmutableMap(FileSlice::fileId, FileSlice::firstInstant));
                Set<String> current = slices.stream()
                        .flatMap(slice -> slice.fileNames().stream())
                        .collect(toImmutableSet());
                // Older files serve time travel. What a failed task has left beside a current file, or in no group at
                // all, is left out.
                Predicate<FileName> older =
                        name -> snapshot.timeline().committed().contains(name.instant())
                                && (bases.containsKey(name.fileId())
                                        ? name.instant().isBefore(bases.get(name.fileId()))
                                        : isReplaced(snapshot, partition, name));
                sizes.put(
                        partition,
                        files.stream()
                                .filter(file -> current.contains(file.name())
                                        || FileName.parse(file.name())
                                                .filter(older)
                                                .isPresent())
                                .collect(toImmutableMap(StoredFile::name, StoredFile::length)));
            });
        }
        IndexBuilder builder = new IndexBuilder(table, table.properties());
        builder.createMetadataTable();
        try (IndexUpdate update = new IndexUpdate()) {
            FileIndexes.addListing(sizes, update);
            builder.write(
                    FilesIndex.PARTITION,
                    1,
                    (shard, action) -> update.forEachRecord(FilesIndex.PARTITION, shard, 1, action));
        }
        // The build makes no commit, so only a change in hoodie.properties tells readers to drop the old metadata
        // table.
        PropertiesFile.update(table, values -> values.put(BUILT, Instant.now().toString()));
        builder.list(Set.of(FilesIndex.PARTITION), true);
    }

    private static boolean isReplaced(Snapshot snapshot, String partition, FileName name) {
        return snapshot.commits().stream()
                .anyMatch(commit -> commit.metadata().replacedFileIds(partition).contains(name.fileId()));
    }
}
