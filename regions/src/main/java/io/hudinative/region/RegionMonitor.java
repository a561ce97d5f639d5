/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static io.hudinative.metadata.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.metadata.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static java.util.Comparator.comparing;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.airlift.units.Duration;
import io.hudinative.metadata.storage.StorageErrors;
import io.opentelemetry.context.Context;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Sends one node's requests to regions, under a time limit, and keeps each region's health. */
public final class RegionMonitor implements AutoCloseable {
    private final Optional<String> localRegion;
    private final long timeoutNanos;
    private final long retryNanos;
    private final Ticker ticker;
    private final BiConsumer<Region, RegionHealth> firstUse;
    private final Map<Region, RegionHealth> health = new ConcurrentHashMap<>();
    // Unlike a platform thread, a virtual one leaves a socket read when it is interrupted.
    private final ExecutorService executor = Executors.newThreadPerTaskExecutor(
            Thread.ofVirtual().name("hudi-region-request").factory());

    public RegionMonitor(
            Optional<String> localRegion,
            Duration timeout,
            Duration retryInterval,
            Ticker ticker,
            BiConsumer<Region, RegionHealth> firstUse) {
        this.firstUse = firstUse;
        this.localRegion = localRegion;
        this.timeoutNanos = timeout.roundTo(NANOSECONDS);
        this.retryNanos = retryInterval.roundTo(NANOSECONDS);
        this.ticker = ticker;
    }

    public RegionHealth health(Region region) {
        return health.computeIfAbsent(region, _ -> {
            RegionHealth created = new RegionHealth(ticker, retryNanos);
            firstUse.accept(region, created);
            return created;
        });
    }

    public boolean local(Region region) {
        return localRegion.filter(region.name()::equals).isPresent();
    }

    /** The local region, and then the others by latency. Those not yet measured come early, so that they get measured. */
    public List<Region> nearestFirst(List<Region> regions) {
        Map<Region, Double> distances = Maps.toMap(
                regions, region -> local(region) ? -1 : health(region).latencyMillis());
        return regions.stream().sorted(comparing(distances::get)).toList();
    }

    /**
     * An outage becomes HUDI_REGION_UNAVAILABLE. A missing file or a denied read is an answer, and passes through.
     *
     * @param effort how many time-outs the request may take; 1 for a small one, whose latency then counts
     */
    <T> T send(Region region, double effort, Supplier<T> request) {
        return send(region, effort, () -> false, request);
    }

    /** @param advanced whether the request has got further since it was last asked, and so earns its time anew */
    <T> T send(Region region, double effort, BooleanSupplier advanced, Supplier<T> request) {
        RegionHealth state = health(region);
        if (!state.admit()) {
            throw unavailable(region, state.lastError(), null);
        }
        long start = System.nanoTime();
        Future<T> future = executor.submit(Context.current().wrap(request::get));
        try {
            T result = await(future, (long) (timeoutNanos * effort), advanced);
            state.answered();
            if (effort == 1) {
                state.measured(System.nanoTime() - start);
            }
            return result;
        } catch (TimeoutException e) {
            throw outage(region, "no answer within " + Duration.succinctNanos((long) (timeoutNanos * effort)), true, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(
                    HUDI_FILESYSTEM_ERROR, "Interrupted while reading from region " + region.name(), e);
        } catch (ExecutionException e) {
            if (HUDI_FILESYSTEM_ERROR.matches(e.getCause()) && !StorageErrors.isDenial(e.getCause())) {
                throw outage(region, String.valueOf(Throwables.getRootCause(e).getMessage()), false, e.getCause());
            }
            if (e.getCause() instanceof RootAbsentException) {
                throw outage(region, "its root %s is absent".formatted(region.root()), false, null);
            }
            state.answered();
            Throwables.throwIfUnchecked(e.getCause());
            throw new IllegalStateException(e);
        } finally {
            future.cancel(true);
        }
    }

    private static <T> T await(Future<T> future, long nanos, BooleanSupplier advanced)
            throws ExecutionException, InterruptedException, TimeoutException {
        while (true) {
            try {
                return future.get(nanos, NANOSECONDS);
            } catch (TimeoutException e) {
                if (!advanced.getAsBoolean()) {
                    throw e;
                }
            }
        }
    }

    /** For clean-up, which must neither block on a region that hangs nor fail a query. */
    void discard(Runnable action) {
        executor.execute(() -> {
            try {
                action.run();
            } catch (TrinoException e) {
                Logger.get(RegionMonitor.class).debug(e, "Cannot close a file");
            }
        });
    }

    private TrinoException outage(Region region, String reason, boolean conclusive, @Nullable Throwable cause) {
        health(region).failed(reason, conclusive);
        return unavailable(region, reason, cause);
    }

    private static TrinoException unavailable(Region region, String reason, @Nullable Throwable cause) {
        return new TrinoException(
                HUDI_REGION_UNAVAILABLE, "Region %s is down: %s".formatted(region.name(), reason), cause);
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }

    static final class RootAbsentException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }
}
