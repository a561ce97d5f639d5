/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import io.hudinative.metadata.summary.BoundedSlice;
import io.trino.spi.HostAddress;
import io.trino.spi.block.Block;
import java.util.List;

/**
 * The file slices that one worker reads for an aggregation or a ranking.
 *
 * @param known holds the columns of an aggregation's partial result for the other slices of its groups, which planning
 *     has answered
 */
public record SummarySplit(List<Block> known, List<BoundedSlice> slices, List<HostAddress> workers)
        implements HudiSplit {

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(SummarySplit.class)
                + estimatedSizeOf(known, Block::getRetainedSizeInBytes)
                + estimatedSizeOf(slices, BoundedSlice::retainedBytes);
    }

    @Override
    public String toString() {
        return slices.size() + " slices";
    }
}
