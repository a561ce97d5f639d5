/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.write.Recovery;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.services.history.Cleaner;
import io.hudinative.services.history.Savepoints;
import io.hudinative.services.index.IndexRemoval;
import io.hudinative.services.index.MetadataCompaction;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Deletes all that a table keeps of earlier states, once its logs have been compacted. */
public record Purge(ManagedTable table) {
    /** @param since the newest commit when the compaction was planned. No log of that or of an earlier commit may be left */
    public Map<String, Long> run(InstantTime since) {
        try (LockedTable locked = Recovery.lock(table)) {
            locked.timeline().instants().stream()
                    .filter(TimelineInstant::pendingWrite)
                    .findFirst()
                    .ifPresent(instant -> {
                        throw table.conflict(
                                "the %s %s is pending, and needs the table's history or may hold deleted rows"
                                        .formatted(instant.action().label(), instant.time()));
                    });
            Snapshot snapshot = locked.snapshot();
            if (snapshot.allSlices(snapshot.partitions())
                    .flatMap(slice -> slice.logs().stream())
                    .anyMatch(log -> !log.parsedName().instant().isAfter(since))) {
                throw table.conflict("a file group still has the logs of earlier commits. Run purge_history again");
            }
            Map<String, Long> figures = new TreeMap<>(Map.of("deleted_files", new Cleaner(locked).purge()));
            Set<String> present = snapshot.allSlices(snapshot.partitions())
                    .flatMap(slice -> slice.files().stream())
                    .map(StoredFile::path)
                    .collect(toImmutableSet());
            Map<InstantTime, Set<String>> saved = Savepoints.files(locked.snapshot());
            MetadataCompaction indexes = new MetadataCompaction(
                    locked,
                    Optional.of(Stream.concat(
                                    present.stream(), saved.values().stream().flatMap(Set::stream))
                            .map(path -> new StoredFile(path, 0, 0).name())
                            .collect(toImmutableSet())));
            if (!indexes.run()) {
                throw table.conflict(
                        "a pending action keeps the metadata table from being compacted. Run purge_history again");
            }
            indexes.deleteSuperseded();
            new IndexRemoval(locked).deleteUnlisted();
            saved.forEach((time, files) -> figures.put("old_files_kept_by_savepoint_" + time, (long)
                    Sets.difference(files, present).size()));
            return figures;
        }
    }
}
