/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import static io.airlift.slice.Slices.utf8Slice;

import io.airlift.slice.Slice;
import io.hudinative.metadata.index.KeyDoubt;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.proof.Prover;
import io.hudinative.split.prune.KeyHistory;
import io.hudinative.split.prune.KeyLookup;
import io.hudinative.split.prune.KeyProbe;
import io.hudinative.split.prune.SliceLookup;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The keys that a change feed is confined to, and the changes that can concern them. */
record ChangeKeys(List<String> keys, Optional<KeyHistory> history, KeyProbe probe) {
    static Optional<ChangeKeys> of(Snapshot end, ScanRequest request, Prover prover, PlanningTools tools) {
        return new KeyLookup(end, end, request, prover, tools.memory())
                .fewKeys()
                .map(wanted ->
                        new ChangeKeys(wanted.all(), KeyHistory.of(end.present(), request, wanted), tools.keyProbe()));
    }

    boolean concern(String partition) {
        return history.stream().allMatch(known -> known.partitions().contains(partition));
    }

    /** What is to be looked up on both sides of the change, which may be nothing. */
    SliceLookup in(SliceChange change) {
        FileSlice any = change.anySlice();
        if (history.isPresent() && history.get().holdsNow(any.partition(), any.fileId())) {
            return SliceLookup.of(keys);
        }
        if (history.isPresent() && !history.get().mayHaveHeld(any.partition(), any.fileId(), change.commit())) {
            return SliceLookup.of(List.of());
        }
        List<Optional<Predicate<Slice>>> tests = change.slices()
                .map(slice -> probe.cached(slice, KeyDoubt.ANYWHERE))
                .toList();
        if (tests.contains(Optional.empty())) {
            return new SliceLookup(List.of(), keys, KeyDoubt.ANYWHERE);
        }
        return SliceLookup.of(keys.stream()
                .filter(key ->
                        tests.stream().anyMatch(test -> test.orElseThrow().test(utf8Slice(key))))
                .toList());
    }
}
