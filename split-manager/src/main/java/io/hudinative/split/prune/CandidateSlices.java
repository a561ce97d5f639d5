/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.index.KeyDoubt;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import java.util.ArrayList;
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
    private final Map<Integer, List<String>> placedKeys = new HashMap<>();
    // The slices that have been searched for the unplaced keys.
    private final BitSet settled = new BitSet();
    private final BitSet indexedBases = new BitSet();
    private Optional<List<String>> unplacedKeys;
    private boolean missedByIndex;

    public CandidateSlices(PartitionSlices slices, boolean readOptimized, Optional<List<String>> keys) {
        this.slices = slices;
        this.readOptimized = readOptimized;
        this.kept = new BitSet(slices.slices().size());
        kept.set(0, slices.slices().size());
        this.unplacedKeys = keys;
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

    /** As the scan will read it. */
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

    /** The wanted keys that could be in any of the slices, if the wanted keys are known. */
    public List<String> unplacedKeys() {
        return unplacedKeys.orElse(List.of());
    }

    public boolean holdsPlacedKeys(int slice) {
        return placedKeys.containsKey(slice);
    }

    /** Says which slices hold which of the unplaced keys, and which keys could still be anywhere. */
    public void place(Map<Integer, List<String>> keysBySlice, List<String> stillUnplaced) {
        keysBySlice.forEach((slice, keys) ->
                placedKeys.computeIfAbsent(slice, _ -> new ArrayList<>()).addAll(keys));
        unplacedKeys = Optional.of(stillUnplaced);
        missedByIndex = true;
        if (stillUnplaced.isEmpty()) {
            retain(placedKeys::containsKey);
        }
    }

    /** Says that none of the unplaced keys is in the slice's base file. */
    public void ruleOutBase(int slice) {
        indexedBases.set(slice);
        if (kept.get(slice) && slice(slice).logs().isEmpty()) {
            settle(slice, List.of());
        }
    }

    public KeyDoubt doubt(int slice) {
        return indexedBases.get(slice) ? KeyDoubt.NEW_IN_LOGS : KeyDoubt.ANYWHERE;
    }

    public boolean unsettled(int slice) {
        return !settled.get(slice);
    }

    /** Says which of the unplaced keys one slice may hold. */
    public void settle(int slice, List<String> keys) {
        settled.set(slice);
        if (!keys.isEmpty()) {
            placedKeys.computeIfAbsent(slice, _ -> new ArrayList<>()).addAll(keys);
        }
        kept.set(slice, holdsPlacedKeys(slice));
    }

    public Stream<PlannedSlice> planned(List<PartitionValue> constants) {
        return indexes().mapToObj(index -> new PlannedSlice(slice(index), constants, keysOf(index), Optional.empty()));
    }

    /** All slices share one list of the unplaced keys. */
    private Optional<SliceLookup> keysOf(int slice) {
        List<String> unplaced = settled.get(slice) ? List.of() : unplacedKeys();
        if (unplacedKeys.isEmpty() || unplaced.size() > SliceLookup.MAX_UNPLACED_KEYS) {
            return Optional.empty();
        }
        return Optional.of(
                missedByIndex
                        ? new SliceLookup(placedKeys.getOrDefault(slice, List.of()), unplaced, doubt(slice))
                        : SliceLookup.of(unplaced));
    }
}
