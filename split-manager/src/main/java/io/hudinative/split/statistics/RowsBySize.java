/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.statistics;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Comparator.comparingLong;

import io.hudinative.format.Cancellation;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.WriteStat;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** Estimates the rows of slices from the sizes of their files, for a table that has no column statistics. */
final class RowsBySize {
    private RowsBySize() {}

    /** Logs mostly replace rows, so they count only in a slice without a base file. */
    static OptionalDouble estimate(Snapshot snapshot, List<FileSlice> slices) {
        List<WriteStat> writes = slices.stream()
                .map(FileSlice::partition)
                .distinct()
                .flatMap(partition ->
                        snapshot.commits().stream().flatMap(commit -> commit.metadata().writes(partition).stream()))
                .filter(write -> write.rows() > 0 && write.fileSize() > 0)
                .toList();
        Map<String, Long> written =
                writes.stream().collect(toImmutableMap(WriteStat::fileName, WriteStat::rows, Math::max));
        double rows = 0;
        List<FileSlice> unknown = new ArrayList<>();
        for (FileSlice slice : slices) {
            for (FileSlice file : slice.baseOnly().map(List::of).orElseGet(slice::singleFiles)) {
                Long count = written.get(file.fileNames().getFirst());
                if (count == null) {
                    unknown.add(file);
                } else {
                    rows += count;
                }
            }
        }
        if (unknown.isEmpty()) {
            return OptionalDouble.of(rows);
        }
        double counted = rows;
        long bytes = unknown.stream()
                .mapToLong(file -> file.baseBytes() + file.logBytes())
                .sum();
        return rowsPerByte(snapshot, unknown, writes).stream()
                .map(density -> counted + density * bytes)
                .findFirst();
    }

    /** The commits that wrote these files are archived, so the largest base file's footer stands for all of them. */
    private static OptionalDouble rowsPerByte(Snapshot snapshot, List<FileSlice> files, List<WriteStat> writes) {
        FileSlice largest = Collections.max(files, comparingLong(FileSlice::baseBytes));
        if (largest.baseBytes() == 0) {
            return writes.stream()
                    .mapToDouble(write -> (double) write.rows() / write.fileSize())
                    .average();
        }
        try (ParquetFile parquet = ParquetFile.open(snapshot.table(), largest.firstFile(), 1)) {
            return OptionalDouble.of((double) parquet.footer().rowCount() / largest.baseBytes());
        } catch (TrinoException _) {
            // An estimate must not fail a query, which may not need this file at all.
            Cancellation.check();
            return OptionalDouble.empty();
        }
    }
}
