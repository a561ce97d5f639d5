/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import com.google.common.collect.Streams;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.CandidateSlices;
import io.hudinative.split.request.ScanRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the rows of base files: from statistics where those are exact, and otherwise from footers. */
public final class BaseRows {
    private BaseRows() {}

    /** Returns the number of rows in each slice's base file. Slices without one are left out. */
    public static Map<FileSlice, Long> of(Snapshot snapshot, ScanRequest request, List<PartitionSlices> partitions) {
        Map<FileSlice, Long> rows = new HashMap<>();
        List<FileSlice> unknown = new ArrayList<>();
        List<CandidateSlices> bases = partitions.stream()
                .map(slices -> new CandidateSlices(slices, true))
                .toList();
        for (PartitionFacts facts : PartitionFacts.of(snapshot, request, bases)) {
            facts.candidates().indexes().forEach(index -> {
                FileSlice slice = facts.candidates().slices().slices().get(index);
                facts.rows(index).ifPresentOrElse(count -> rows.put(slice, count), () -> unknown.add(slice));
            });
        }
        List<Long> counts = snapshot.table().parallel().map(unknown, slice -> {
            try (ParquetFile file = ParquetFile.open(snapshot.table(), slice.firstFile())) {
                return file.footer().rowCount();
            }
        });
        Streams.forEachPair(unknown.stream(), counts.stream(), rows::put);
        return rows;
    }
}
