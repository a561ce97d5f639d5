/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import java.util.List;

/** Drops the slices that an index proves to hold no wanted row. Where the index does not know, it keeps the slice. */
public interface SlicePruner {
    /** The name under which metrics count what this pruner drops, as in {@code slicesDropped.column_stats}. */
    String name();

    void prune(List<CandidateSlices> partitions);
}
