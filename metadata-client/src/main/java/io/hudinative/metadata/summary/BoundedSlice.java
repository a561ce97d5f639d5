/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static java.util.Comparator.comparing;

import com.google.common.collect.Comparators;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.block.Block;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A file slice that has to be read only if its rows can still change a result.
 *
 * @param constants holds the columns whose value the partition's path gives
 * @param bounds holds, for each aggregate or for the first sort key, the best value that a row of the slice can have.
 *     For {@code max(fare)} that is an upper bound of the fares. An entry is empty where statistics prove none
 */
public record BoundedSlice(FileSlice slice, List<PartitionValue> constants, List<Optional<Block>> bounds) {
    /** Orders slices with the most promising first. One without a bound could hold anything, and so comes first. */
    public static Comparator<BoundedSlice> byBound(int index, ValueOrder order) {
        return comparing(slice -> slice.bounds().get(index), Comparators.emptiesFirst(order));
    }

    /** Whether statistics can never rule the slice out. */
    public boolean unbounded() {
        return bounds.isEmpty() || bounds.stream().anyMatch(Optional::isEmpty);
    }

    public long retainedBytes() {
        return slice.retainedBytes()
                + 200L * constants.size()
                + bounds.stream()
                        .flatMap(Optional::stream)
                        .mapToLong(Block::getRetainedSizeInBytes)
                        .sum();
    }
}
