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
 * A slice that need only be read if its rows can still change a result.
 *
 * @param constants the columns whose value its folder gives
 * @param bounds for each aggregate, or for the first sort key, a value before which none of its rows comes
 */
public record BoundedSlice(FileSlice slice, List<PartitionValue> constants, List<Optional<Block>> bounds) {
    /** The most promising first, which are those without a bound. */
    public static Comparator<BoundedSlice> byBound(int index, ValueOrder order) {
        return comparing(slice -> slice.bounds().get(index), Comparators.emptiesFirst(order));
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
