/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.KeyHistory;
import io.hudinative.split.prune.WantedKeys;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Optional;

/** The keys that a change feed is confined to, and the changes that can concern them. */
record ChangeKeys(List<String> keys, boolean derived, Optional<KeyHistory> history) {
    /** A comparison of two slices gains from few keys even where no index knows them. */
    static Optional<ChangeKeys> of(Snapshot end, ScanRequest request) {
        return WantedKeys.of(end.definition().keys(), request)
                .filter(WantedKeys::few)
                .map(wanted -> new ChangeKeys(
                        wanted.all(),
                        wanted.condition() == WantedKeys.Condition.SPELLED,
                        KeyHistory.of(end.present(), request, wanted)));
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
        return new SliceLookup(List.of(), keys, 0, derived);
    }
}
