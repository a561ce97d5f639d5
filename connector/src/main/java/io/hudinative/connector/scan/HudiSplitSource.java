/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import io.airlift.stats.TimeStat;
import io.airlift.units.Duration;
import io.hudinative.adapter.SplitSource;
import io.hudinative.connector.access.ErrorRedaction;
import io.hudinative.connector.table.BackgroundWork;
import io.hudinative.connector.table.HudiTracing;
import io.hudinative.format.Counters;
import io.hudinative.split.request.PlanningMemory;
import io.opentelemetry.api.trace.Span;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Plans off the scheduler's thread, and only as far as splits are asked for. */
final class HudiSplitSource extends SplitSource {
    private static final String TOTAL_NANOS = "totalNanos";

    private final Function<TupleDomain<ColumnHandle>, SplitWaves> plannerFactory;
    private final ErrorRedaction errors;
    private final Executor executor;
    private final long dynamicFilterWaitMillis;
    private final SplitThrottle throttle;
    private final Observers observers;
    private final PlanningMemory.Lease memory;
    private final AtomicBoolean closed = new AtomicBoolean();
    // These fields need no lock: the engine asks for a batch only after the future of the last one has completed.
    private Iterator<? extends ConnectorSplit> ready = Collections.emptyIterator();
    private volatile BackgroundWork<List<ConnectorSplit>> batch;
    private SplitWaves waves;
    private volatile boolean finished;

    record Observers(Counters counters, Span span, TimeStat planningTime) {}

    HudiSplitSource(
            Function<TupleDomain<ColumnHandle>, SplitWaves> plannerFactory,
            ErrorRedaction errors,
            SplitThrottle throttle,
            Executor executor,
            long dynamicFilterWaitMillis,
            PlanningMemory.Lease memory,
            Observers observers) {
        this.errors = errors;
        this.memory = memory;
        this.throttle = throttle;
        this.plannerFactory = plannerFactory;

        this.executor = executor;
        this.dynamicFilterWaitMillis = dynamicFilterWaitMillis;
        this.observers = observers;
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
        return dynamicFilterWaitMillis;
    }

    @Override
    protected CompletableFuture<List<ConnectorSplit>> nextBatch(int maxSize, TupleDomain<ColumnHandle> dynamicFilter) {
        batch = BackgroundWork.start(
                throttle.whenAllowed(executor),
                () -> HudiTracing.within(observers.span(), () -> errors.guard(() -> plan(maxSize, dynamicFilter))));
        if (closed.get()) {
            batch.cancel();
        }
        return batch.result();
    }

    /** Plans at most one wave, even if that gives no split, so that scans take turns on the planning threads. */
    private List<ConnectorSplit> plan(int maxSize, TupleDomain<ColumnHandle> dynamicFilter) {
        long start = System.nanoTime();
        if (waves == null) {
            waves = plannerFactory.apply(dynamicFilter);
        }
        if (!ready.hasNext() && waves.hasNext()) {
            ready = waves.next(dynamicFilter).iterator();
        }
        List<ConnectorSplit> splits =
                ImmutableList.copyOf(Iterators.limit(ready, Math.min(maxSize, throttle.maxBatch())));
        throttle.handedOut(splits.size());
        observers.counters().add(TOTAL_NANOS, System.nanoTime() - start);
        if (!ready.hasNext() && !waves.hasNext()) {
            finished = true;
        }
        return splits;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public Metrics getMetrics() {
        return QueryMetrics.of("plan.", observers.counters());
    }

    @Override
    public void close() {
        finished = true;
        if (!closed.getAndSet(true)) {
            if (batch != null) {
                batch.cancel();
            }
            memory.close();
            observers
                    .planningTime()
                    .add(Duration.succinctNanos(observers.counters().get(TOTAL_NANOS)));
            HudiTracing.end(observers.span(), observers.counters());
        }
    }
}
