/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.airlift.slice.Slice;
import io.hudinative.metadata.index.KeyDoubt;
import io.hudinative.metadata.slice.FileSlice;
import java.util.Optional;
import java.util.function.Predicate;

/** Tests whether a slice may hold a record key. */
public interface KeyProbe {
    /** Empty unless this node has read the slice's keys before. */
    Optional<Predicate<Slice>> cached(FileSlice slice, KeyDoubt doubt);
}
