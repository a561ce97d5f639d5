/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import io.hudinative.metadata.Counters;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.SplitSizer;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plans off the scheduler's thread, and only as far as splits are asked for. */
final class HudiSplitSource implements ConnectorSplitSource {
    private final Function<TupleDomain<ColumnHandle>, ScanPlanner> plannerFactory;
    private final SplitSizer sizer;
    private final Executor executor;
    private final long dynamicFilterWaitMillis;
    private final Counters counters;
    // The engine asks for one batch at a time, and each future orders one batch's work before the next's.
    private final Queue<ConnectorSplit> ready = new ArrayDeque<>();
    private ScanPlanner planner;
    private volatile boolean finished;

    HudiSplitSource(
            Function<TupleDomain<ColumnHandle>, ScanPlanner> plannerFactory,
            SplitSizer sizer,
            Executor executor,
            long dynamicFilterWaitMillis,
            Counters counters) {
        this.plannerFactory = plannerFactory;
        this.sizer = sizer;
        this.executor = executor;
        this.dynamicFilterWaitMillis = dynamicFilterWaitMillis;
        this.counters = counters;
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
        return dynamicFilterWaitMillis;
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        // Not supplyAsync, which wraps a failure, so that the user's message would begin with a class name.
        CompletableFuture<List<ConnectorSplit>> batch = new CompletableFuture<>();
        executor.execute(() -> {
            try {
                batch.complete(nextBatch(maxSize, dynamicFilter));
            } catch (RuntimeException | Error e) {
                batch.completeExceptionally(e);
            }
        });
        return batch;
    }

    private List<ConnectorSplit> nextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        long start = System.nanoTime();
        if (planner == null) {
            planner = plannerFactory.apply(dynamicFilter.currentPredicate());
        }
        while (ready.isEmpty() && !planner.finished() && !finished) {
            planner.nextWave().stream()
                    .flatMap(slice -> sizer.split(slice).stream())
                    .forEach(split -> ready.add(new HudiSplit(
                            split.slice().slice(), split.part(), split.slice().keys(), split.weight())));
        }
        List<ConnectorSplit> batch = Stream.generate(ready::remove)
                .limit(Math.min(maxSize, ready.size()))
                .toList();
        counters.add("totalNanos", System.nanoTime() - start);
        if (ready.isEmpty() && planner.finished()) {
            finished = true;
        }
        return batch;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public Metrics getMetrics() {
        return QueryMetrics.of("plan.", counters);
    }

    @Override
    public void close() {
        finished = true;
    }
}
