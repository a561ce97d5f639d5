/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.airlift.slice.Slice;
import io.hudinative.metadata.slice.FileSlice;
import java.util.Optional;
import java.util.function.Predicate;

/** Tests, from a slice's own files, whether it may hold a record key. */
public interface KeyProbe {
    /** The test, if it needs no read. */
    Optional<Predicate<Slice>> cached(FileSlice slice);

    Predicate<Slice> load(FileSlice slice);
}
