/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import io.hudinative.adapter.SplitSource;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Hands out the tasks of a table procedure, which are all known from the start. */
final class ProcedureSplitSource extends SplitSource {
    private final Queue<ConnectorSplit> splits;

    ProcedureSplitSource(List<ConnectorSplit> splits) {
        this.splits = new ConcurrentLinkedQueue<>(splits);
    }

    @Override
    protected CompletableFuture<List<ConnectorSplit>> nextBatch(int maxSize, TupleDomain<ColumnHandle> dynamicFilter) {
        return CompletableFuture.completedFuture(Stream.generate(splits::poll)
                .limit(maxSize)
                .takeWhile(Objects::nonNull)
                .toList());
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
        return 0;
    }

    @Override
    public boolean isFinished() {
        return splits.isEmpty();
    }

    /** Trino does not finish a procedure without this. */
    @Override
    public Optional<List<Object>> getTableExecuteSplitsInfo() {
        return Optional.of(List.of());
    }

    @Override
    public void close() {}
}
