/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.region.RoutedStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Compares the files that the metadata table and the commits record for a partition with those on storage. */
record ListingCheck(Snapshot snapshot, Snapshot fromStorage, ReadContext context) {
    private static final String STRAY =
            "no commit names it. It is not read here, but other engines may read it. Remove it";

    Stream<Finding> run(String partition) {
        List<StoredFile> onStorage = snapshot.table().storage().list(partition);
        Map<String, Long> stored = StoredFile.lengths(onStorage);
        List<Finding> findings = new ArrayList<>();
        BiConsumer<StoredFile, String> report =
                (file, detail) -> findings.add(Finding.about(Finding.Kind.LISTING, file, detail));
        slices(snapshot, partition).flatMap(slice -> slice.files().stream()).forEach(file -> {
            Long length = stored.get(file.path());
            if (length == null) {
                report.accept(file, "it is recorded, but not on storage");
            } else if (!RoutedStorage.isWhole(file, length)) {
                report.accept(file, "it has %s bytes on storage, but %s are recorded".formatted(length, file.length()));
            }
        });
        snapshot.index(FilesIndex.PARTITION).map(FilesIndex::new).ifPresent(index -> {
            Set<String> listed = index.files(List.of(partition)).get(partition).stream()
                    .map(file -> StoredFile.join(partition, FileName.onStorage(FileName.of(partition, file.path()))))
                    .collect(toImmutableSet());
            slices(fromStorage, partition)
                    .forEach(slice -> slice.files().stream()
                            .filter(file -> stored.containsKey(file.path())
                                    && !listed.contains(file.path())
                                    && committed(slice, file))
                            .forEach(file -> report.accept(file, "it is on storage, but not in the metadata table")));
        });
        onStorage.stream()
                .filter(file -> file.folder().equals(partition) && isStray(file.name(), snapshot.archive()))
                .forEach(file -> report.accept(file, STRAY));
        return findings.stream();
    }

    private boolean isStray(String fileName, ArchiveEvidence archive) {
        InstantTime instant =
                FileName.ofBaseFile(fileName).map(FileName::instant).orElse(null);
        if (instant == null || !snapshot.timeline().committed().contains(instant)) {
            return false;
        }
        return snapshot.commits().stream()
                .filter(commit -> commit.time().equals(instant))
                .findFirst()
                .map(commit -> commit.metadata().omitsFile(fileName))
                .orElseGet(() -> archive.omitsFile(instant, fileName) || archive.rolledBack(instant));
    }

    /**
     * Whether a completed commit wrote to the file. Before table version 8, a log file's name does not tell which
     * commit wrote it, so its blocks are read.
     */
    private boolean committed(FileSlice slice, StoredFile file) {
        List<LogFile> log = slice.logs().stream()
                .filter(candidate -> candidate.name().equals(file.name()))
                .toList();
        try (SliceLogs logs = new SliceLogs(context, slice, log, SliceLogs.Access.FEW_RECORDS)) {
            return log.isEmpty() || !logs.blocks().isEmpty();
        }
    }

    private static Stream<FileSlice> slices(Snapshot snapshot, String partition) {
        return snapshot.slices(partition).slices().stream();
    }
}
