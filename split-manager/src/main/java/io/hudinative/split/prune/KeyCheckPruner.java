/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.airlift.slice.Slices.utf8Slice;

import io.hudinative.metadata.Cancellation;
import java.util.List;

/**
 * The record index loses live keys, so those that it missed are looked for in each slice's bloom filter and logs. Workers
 * do that. A coordinator that is a worker too has their results cached, and spares the splits.
 */
public record KeyCheckPruner(KeyProbe probe) implements SlicePruner {
    private static final long MAX_TESTS_PER_PARTITION = 2_000_000;

    @Override
    public String name() {
        return "key_check";
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        for (CandidateSlices candidates : partitions) {
            Cancellation.check();
            List<String> keys = candidates.unplacedKeys();
            if (keys.isEmpty() || (long) keys.size() * candidates.count() > MAX_TESTS_PER_PARTITION) {
                continue;
            }
            for (int slice : candidates.indexes().filter(candidates::unsettled).toArray()) {
                probe.cached(candidates.slice(slice), candidates.doubt(slice))
                        .ifPresent(test -> candidates.settle(
                                slice,
                                keys.stream()
                                        .filter(key -> test.test(utf8Slice(key)))
                                        .toList()));
            }
        }
    }
}
