/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The slices of one partition that no pruner has ruled out yet. */
public final class CandidateSlices {
    private final PartitionSlices slices;
    private final boolean readOptimized;
    private final BitSet kept;
    private final Map<Integer, SliceLookup> lookups = new HashMap<>();

    public CandidateSlices(PartitionSlices slices, boolean readOptimized) {
        this.slices = slices;
        this.readOptimized = readOptimized;
        this.kept = new BitSet(slices.slices().size());
        kept.set(0, slices.slices().size());
        if (readOptimized) {
            retain(index -> slices.slices().get(index).base().isPresent());
        }
    }

    public PartitionSlices slices() {
        return slices;
    }

    public String partition() {
        return slices.partition();
    }

    public int count() {
        return kept.cardinality();
    }

    public IntStream indexes() {
        return kept.stream();
    }

    /** Returns a slice as the scan will read it, which for a read-optimized scan is without its logs. */
    public FileSlice slice(int index) {
        FileSlice slice = slices.slices().get(index);
        return readOptimized ? slice.baseOnly().orElseThrow() : slice;
    }

    public void retain(IntPredicate keep) {
        for (int slice = kept.nextSetBit(0); slice >= 0; slice = kept.nextSetBit(slice + 1)) {
            if (!keep.test(slice)) {
                kept.clear(slice);
            }
        }
    }

    /** Says that only the rows with some keys are wanted of a slice, which drops it if there are no such keys. */
    void confine(int slice, SliceLookup lookup) {
        if (lookup.rulesOut()) {
            kept.clear(slice);
        } else {
            lookups.put(slice, lookup);
        }
    }

    Optional<SliceLookup> lookup(int slice) {
        return Optional.ofNullable(lookups.get(slice));
    }

    public Stream<PlannedSlice> planned(List<PartitionValue> constants) {
        return indexes().mapToObj(index -> new PlannedSlice(slice(index), constants, lookup(index), Optional.empty()));
    }
}
