/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.bucket;

import io.hudinative.connector.handle.HudiPartitioningHandle;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.connector.handle.WritePartitioning;
import io.hudinative.split.bucket.BucketHash;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorBucketNodeMap;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

public final class HudiNodePartitioningProvider implements ConnectorNodePartitioningProvider {
    @Override
    public Optional<ConnectorBucketNodeMap> getBucketNodeMapping(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorPartitioningHandle handle) {
        if (handle instanceof WritePartitioning) {
            return Optional.empty();
        }
        // A fixed hint sends a bucket to the same worker in every query, where its merge results are cached.
        int count = ((HudiPartitioningHandle) handle).bucketCount();
        return Optional.of(ConnectorBucketNodeMap.createBucketNodeMap(count).withCacheKeyHint(count));
    }

    @Override
    public ToIntFunction<ConnectorSplit> getSplitBucketFunction(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorPartitioningHandle handle,
            int bucketCount) {
        return split -> BucketCheck.bucketOf(((SliceSplit) split).slice(), bucketCount);
    }

    @Override
    public BucketFunction getBucketFunction(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorPartitioningHandle handle,
            List<Type> types,
            int bucketCount) {
        return handle instanceof WritePartitioning writes
                ? writes.function(types, bucketCount)
                : new BucketHash(types, ((HudiPartitioningHandle) handle).bucketCount());
    }
}
