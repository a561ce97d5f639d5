/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.catalog.RevealedColumns;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.PendingWrites;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.split.summary.BaseRows;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.BooleanType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code "t$slices"}: each file slice's rows and bytes, and whether it awaits a compaction. */
final class SlicesTable extends TableReport {
    static final String SUFFIX = "slices";

    private static final int BASE_ROWS = 3;
    private static final int PARTITIONS_PER_BATCH = 256;

    private final CatalogTable entry;
    private final Snapshot snapshot;
    private final ScanRequest.Settings settings;

    SlicesTable(PinnedTables.PinnedTable table, ScanRequest.Settings settings) {
        super(
                table.entry().name(),
                SUFFIX,
                Stream.of(
                                texts("partition_path", "file_id", "base_instant"),
                                columns(BIGINT, "base_rows", "base_bytes", "log_files", "log_bytes"),
                                columns(BooleanType.BOOLEAN, "compaction_pending"))
                        .flatMap(List::stream)
                        .toList());
        this.entry = table.entry();
        this.snapshot = table.snapshot();
        this.settings = settings;
    }

    @Override
    Optional<List<HudiColumnHandle>> revealedColumns(Set<Integer> requiredColumns) {
        return Optional.of(RevealedColumns.byPaths(entry, snapshot));
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        SetMultimap<String, String> compacted =
                new PendingWrites(snapshot.table(), snapshot.timeline()).compactedGroups();
        return Lists.partition(wantedPaths(snapshot, constraint), PARTITIONS_PER_BATCH).stream()
                .flatMap(batch -> {
                    List<PartitionSlices> partitions = snapshot.slices(batch);
                    Map<FileSlice, Long> rows = requiredColumns.contains(BASE_ROWS)
                            ? BaseRows.of(snapshot, ScanRequest.of(TupleDomain.all(), settings), partitions)
                            : Map.of();
                    return partitions.stream()
                            .flatMap(partition -> partition.slices().stream())
                            .map(slice -> Arrays.asList(
                                    slice.partition(),
                                    slice.fileId(),
                                    slice.base()
                                            .map(base -> base.instant().text())
                                            .orElse(null),
                                    rows.getOrDefault(slice, 0L),
                                    slice.baseBytes(),
                                    (long) slice.logs().size(),
                                    slice.logBytes(),
                                    compacted.containsEntry(slice.partition(), slice.fileId())));
                });
    }
}
