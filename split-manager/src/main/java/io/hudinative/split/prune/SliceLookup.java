/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

import io.airlift.slice.SizeOf;
import io.hudinative.metadata.index.KeyDoubt;
import java.util.List;

/**
 * The only record keys that a query can want of a slice.
 *
 * @param doubtful keys that no index places here, and that the slice most likely lacks
 * @param doubt where in the slice those could be
 */
public record SliceLookup(List<String> keys, List<String> doubtful, KeyDoubt doubt) {
    /** Keys that no index ties to a slice go into every split. */
    public static final int MAX_UNPLACED_KEYS = 4096;

    public static SliceLookup of(List<String> keys) {
        return new SliceLookup(keys, List.of(), KeyDoubt.ANYWHERE);
    }

    public int size() {
        return keys.size() + doubtful.size();
    }

    public long retainedBytes() {
        return estimatedSizeOf(keys, SizeOf::estimatedSizeOf) + estimatedSizeOf(doubtful, SizeOf::estimatedSizeOf);
    }
}
