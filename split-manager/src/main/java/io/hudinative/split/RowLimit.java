/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.split.prune.PlannedSlice;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.ToLongFunction;

/** Ends a scan's planning once its slices are certain to hold the rows that a LIMIT asks for. */
final class RowLimit {
    private static final int MAX_COUNTED_SLICES = 8;

    private final ToLongFunction<FileSlice> certainRows;
    private final TupleDomain<ColumnReference> filter;
    private long missingRows;
    private int slicesCounted;

    RowLimit(ToLongFunction<FileSlice> certainRows, TupleDomain<ColumnReference> filter, long rows) {
        this.certainRows = certainRows;
        this.filter = filter;
        this.missingRows = rows;
    }

    boolean reached() {
        return missingRows <= 0;
    }

    List<PlannedSlice> cut(List<PlannedSlice> wave) {
        for (int index = 0; index < wave.size() && slicesCounted < MAX_COUNTED_SLICES; index++) {
            PlannedSlice planned = wave.get(index);
            if (planned.slice().base().isPresent()
                    && Folder.of(planned.constants()).remainderOf(filter).isAll()) {
                slicesCounted++;
                missingRows -= certainRows.applyAsLong(planned.slice());
                if (reached()) {
                    return wave.subList(0, index + 1);
                }
            }
        }
        return wave;
    }
}
