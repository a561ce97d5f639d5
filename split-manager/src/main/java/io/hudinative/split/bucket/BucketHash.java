/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.bucket;

import io.hudinative.metadata.index.BucketLayout;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.type.Type;
import java.util.List;

/**
 * Gives a row the bucket that Hudi's simple bucket index would, so that Trino can shuffle the other side of a join to
 * match. It takes integer columns only.
 */
public record BucketHash(List<Type> types, int count) implements BucketFunction {

    @Override
    public int getBucket(Page page, int position) {
        int hash = 1;
        for (int channel = 0; channel < types.size(); channel++) {
            hash = 31 * hash + hash(types.get(channel), page.getBlock(channel), position);
        }
        return BucketLayout.bucket(hash, count);
    }

    private static int hash(Type type, Block block, int position) {
        if (block.isNull(position)) {
            return 0;
        }
        return Long.toString(type.getLong(block, position)).hashCode();
    }
}
