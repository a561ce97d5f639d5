/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Where the wanted keys are taken to be, before any fact about a file is consulted. */
interface KeyPlacement {
    /**
     * @param placed the keys to read from the slice
     * @param doubtful the keys that the slice most likely lacks, but that nothing has ruled out
     */
    record Keys(List<String> placed, List<String> doubtful) {}

    /** It may read an index, and the function that it returns does not. */
    Function<FileSlice, Keys> in(String partition);

    /** The only partitions that can hold the keys, if those are known. */
    default Optional<Set<String>> partitions() {
        return Optional.empty();
    }

    static KeyPlacement everywhere(Keys keys) {
        return _ -> _ -> keys;
    }

    /** For a past snapshot, by the keys' present file groups and the commits since. */
    static KeyPlacement byHistory(KeyHistory history, Snapshot past, List<String> keys) {
        return new KeyPlacement() {
            @Override
            public Function<FileSlice, Keys> in(String partition) {
                return slice -> history.holdsNow(partition, slice.fileId())
                        ? new Keys(keys, List.of())
                        : new Keys(List.of(), history.mayHaveHeld(partition, slice.fileId(), past) ? keys : List.of());
            }

            @Override
            public Optional<Set<String>> partitions() {
                return Optional.of(history.partitions());
            }
        };
    }
}
