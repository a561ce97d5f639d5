/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.ImmutableList;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Keeps, of a past snapshot, the file groups that can have held the wanted keys. Their own keys then have to tell. */
record PastKeyPruner(Snapshot past, Optional<KeyHistory> history) implements SlicePruner {
    static PastKeyPruner create(Snapshot past, ScanRequest request, WantedKeys keys) {
        Snapshot present = past.present();
        // A savepoint can be older than commits that have been archived.
        boolean laterAreKnown = past.timeline().newest().stream()
                .anyMatch(newest ->
                        !newest.isBefore(present.timeline().committed().archivedBefore()));
        return new PastKeyPruner(past, laterAreKnown ? KeyHistory.of(present, request, keys) : Optional.empty());
    }

    Optional<List<String>> partitions() {
        return history.map(known -> ImmutableList.sortedCopyOf(known.partitions()));
    }

    @Override
    public String name() {
        return Index.RECORD_INDEX.label();
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        for (CandidateSlices candidates : partitions) {
            List<String> keys = candidates.unplacedKeys();
            candidates.place(Map.of(), keys);
            history.ifPresent(known -> IntStream.of(candidates.indexes().toArray())
                    .forEach(slice -> {
                        String fileId = candidates.slice(slice).fileId();
                        if (known.holdsNow(candidates.partition(), fileId)) {
                            candidates.settle(slice, keys);
                        } else if (!known.mayHaveHeld(candidates.partition(), fileId, past)) {
                            candidates.settle(slice, List.of());
                        }
                    }));
        }
    }
}
