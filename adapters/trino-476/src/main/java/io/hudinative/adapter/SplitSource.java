/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Waits for a scan's dynamic filter, which Trino 476 to 481 leave to the connector. */
public abstract class SplitSource implements ConnectorSplitSource {
    private final long createdAt = System.nanoTime();
    private DynamicFilter filter = DynamicFilter.EMPTY;

    public abstract long getRequestedDynamicFilterWaitTimeoutMillis();

    protected abstract CompletableFuture<List<ConnectorSplit>> nextBatch(
            int maxSize, TupleDomain<ColumnHandle> dynamicFilter);

    SplitSource following(DynamicFilter dynamicFilter) {
        filter = dynamicFilter;
        return this;
    }

    @Override
    public final CompletableFuture<ConnectorSplitBatch> getNextBatch(int maxSize) {
        long millisLeft =
                getRequestedDynamicFilterWaitTimeoutMillis() - NANOSECONDS.toMillis(System.nanoTime() - createdAt);
        if (filter.isAwaitable() && millisLeft > 0) {
            ConnectorSplitBatch none = new ConnectorSplitBatch(List.of(), false);
            return filter.isBlocked()
                    .thenApply(_ -> none)
                    .completeOnTimeout(none, Math.min(millisLeft, 1000), MILLISECONDS);
        }
        CompletableFuture<ConnectorSplitBatch> batch = new CompletableFuture<>();
        // thenApply would wrap a failure, and so hide its message from the user.
        CompletableFuture<?> _ = nextBatch(maxSize, filter.getCurrentPredicate())
                .handle((splits, failure) -> failure == null
                        ? batch.complete(new ConnectorSplitBatch(splits, isFinished()))
                        : batch.completeExceptionally(failure));
        return batch;
    }
}
