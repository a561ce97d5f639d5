/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import io.hudinative.adapter.Split;
import io.hudinative.metadata.summary.BoundedSlice;
import io.trino.spi.block.Block;
import java.util.List;
import java.util.Optional;

/**
 * The slices that one worker reads for an aggregation or a ranking.
 *
 * @param affinity the same for this part of each query of the table, as the worker caches what it finds
 * @param known the columns of an aggregation's result for all other slices
 */
public record SummarySplit(String affinity, List<Block> known, List<BoundedSlice> slices) implements Split {
    @Override
    public Optional<String> getAffinityKey() {
        return slices.isEmpty() ? Optional.empty() : Optional.of(affinity);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(SummarySplit.class)
                + estimatedSizeOf(affinity)
                + estimatedSizeOf(known, Block::getRetainedSizeInBytes)
                + estimatedSizeOf(slices, BoundedSlice::retainedBytes);
    }

    @Override
    public String toString() {
        return "%s slices of %s".formatted(slices.size(), affinity);
    }
}
