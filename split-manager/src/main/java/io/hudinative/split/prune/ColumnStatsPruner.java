/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FileRanges;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Drops a slice when, for some column, none of its files can hold a wanted value. It never drops single files: a log
 * that matches nothing may still replace a base row that does, and a partial update mixes files in one row.
 */
public record ColumnStatsPruner(
        Index kind,
        ColumnStatsIndex index,
        Map<ColumnReference, RangeFilter> filters,
        ScanRequest request,
        PartitionFolders folders,
        ColumnKeys keys,
        boolean logsUnpredictable)
        implements SlicePruner {

    /** @param keysPlaced whether the record index has said all that there is to know about the key columns */
    public static Optional<SlicePruner> create(
            Snapshot snapshot, ScanRequest request, PartitionFolders folders, boolean keysPlaced) {
        TableDefinition table = snapshot.definition();
        ColumnStatsIndex index = snapshot.statistics(ColumnStatsIndex.PARTITION).orElse(null);
        if (index == null || !request.uses(Index.COLUMN_STATS)) {
            return Optional.empty();
        }

        Map<ColumnReference, RangeFilter> filters = new LinkedHashMap<>();
        request.domains().forEach((column, domain) -> {
            boolean key = table.keys().fields().contains(column)
                    || column.dottedName().equals(MetaColumns.RECORD_KEY);
            // A minimum and a maximum say nothing of NaN, which only a domain of all values includes.
            boolean wantsNaN =
                    column.type().kind().floating() && domain.getValues().isAll();
            if (index.mayBound(column) && !wantsNaN && !(key && keysPlaced)) {
                filters.put(column, new RangeFilter(domain));
            }
        });
        boolean computed = table.merge().computesValues();
        return filters.isEmpty()
                ? Optional.empty()
                : Optional.of(new ColumnStatsPruner(
                        Index.COLUMN_STATS,
                        index,
                        filters,
                        request,
                        folders,
                        new ColumnKeys(snapshot.table()),
                        computed));
    }

    @Override
    public String name() {
        return kind.label();
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        boolean readOptimized = request.readOptimized();

        filters.forEach((column, filter) -> {
            // Where the folder gives the value, PartitionPruner has tested it, and it overrules what the files hold.
            List<CandidateSlices> open = partitions.stream()
                    .filter(candidates -> candidates.count() > 0 && !folders.isConstant(column, candidates.partition()))
                    .toList();
            List<FileRanges> ranges = index.ranges(column, Lists.transform(open, CandidateSlices::slices));
            for (int partition = 0; partition < open.size(); partition++) {
                PartitionSlices slices = open.get(partition).slices();
                FileRanges files = ranges.get(partition);

                open.get(partition).retain(slice -> {
                    int first = slices.firstFile(slice);
                    int end = readOptimized ? first + 1 : slices.firstFile(slice + 1);
                    return (logsUnpredictable
                                    && !readOptimized
                                    && !slices.slices().get(slice).logs().isEmpty())
                            || anyMayMatch(column, filter, files, first, end)
                            || !keys.allowPruning(slices.slices().get(slice), column);
                });
            }
        });
    }

    private static boolean anyMayMatch(
            ColumnReference column, RangeFilter filter, FileRanges files, int first, int end) {
        boolean text = column.type().kind() == HudiType.Kind.STRING;
        for (int file = first; file < end; file++) {
            if (files.holdsNoRows(file) || (files.holdsOnlyNulls(file) && !filter.nullAllowed())) {
                continue;
            }
            if (!files.bounded(file)) {
                return true;
            }
            // Writers disagree on whether a null struct counts as a null of its fields.
            if (filter.nullAllowed() && (files.nullCount(file) > 0 || column.depth() > 0)) {
                return true;
            }
            if (text
                    ? filter.overlaps(files.minText(file), files.maxText(file))
                    : filter.overlaps(files.min(file), files.max(file))) {
                return true;
            }
        }
        return false;
    }
}
