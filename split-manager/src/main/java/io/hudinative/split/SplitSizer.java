/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import static java.lang.Math.ceilDiv;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.split.prune.PlannedSlice;
import java.util.List;
import java.util.stream.IntStream;

/** Cuts slices into parts, and weighs each for the scheduler. One instance serves one scan. */
public final class SplitSizer {
    // A scan's first slices are cut finer, so that a table of few large files still uses every core.
    private static final int FINELY_CUT_SLICES = 8;
    private static final int FINE_CUTS = 4;
    // Merging a byte of log costs about this many bytes of Parquet scan.
    private static final double LOG_BYTE_COST = 0.5;

    private final Options options;
    private int slicesSeen;

    public record Options(long maxSplitBytes, boolean weighted, long standardWeightBytes, double minimumWeight) {}

    public record Split(PlannedSlice slice, SlicePart part, double weight) {}

    public SplitSizer(Options options) {
        this.options = options;
    }

    public List<Split> split(PlannedSlice planned) {
        if (planned.keys().isPresent()) {
            // A worker queues splits up to a total weight. A split with many keys is heavy, so that their memory is
            // bounded.
            double share = (double) planned.keys().get().size() / SliceLookup.MAX_UNPLACED_KEYS;
            return List.of(new Split(planned, SlicePart.WHOLE, weight(options.standardWeightBytes() * share)));
        }
        FileSlice slice = planned.slice();
        long target = Math.max(1, options.maxSplitBytes() / (slicesSeen++ < FINELY_CUT_SLICES ? FINE_CUTS : 1));
        int parts = Math.clamp(ceilDiv(slice.baseBytes(), target), 1, Short.MAX_VALUE);
        return IntStream.range(0, parts)
                .mapToObj(index -> new Split(
                        planned,
                        new SlicePart(index, parts),
                        weight((double) slice.baseBytes() / parts
                                + (index == 0 ? LOG_BYTE_COST * slice.logBytes() : 0))))
                .toList();
    }

    private double weight(double bytes) {
        return options.weighted()
                ? Math.clamp(bytes / options.standardWeightBytes(), options.minimumWeight(), 1.0)
                : 1.0;
    }
}
