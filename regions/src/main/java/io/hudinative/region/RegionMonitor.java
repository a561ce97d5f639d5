/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static java.util.Comparator.comparing;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Throwables;
import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.airlift.units.Duration;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.storage.StorageErrors;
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
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs one node's requests to regions under a time limit, and updates each region's health from the outcomes. */
public final class RegionMonitor implements AutoCloseable {
    // A check of a region's root gets these fractions of the time-out: the first after a failure, and the second while
    // the region is down.
    private static final double CONFIRMATION_TIMEOUTS = 0.5;
    private static final double RECHECK_TIMEOUTS = 0.1;

    private final Optional<String> localRegion;
    private final long timeoutNanos;
    private final long retryNanos;
    private final Ticker ticker;
    private final BiConsumer<Region, RegionHealth> firstUse;
    private final Map<Region, RegionHealth> health = new ConcurrentHashMap<>();
    // Requests run on virtual threads, because interrupting one ends a blocked socket read. A platform thread would
    // stay blocked.
    private final ExecutorService executor = Executors.newThreadPerTaskExecutor(
            Thread.ofVirtual().name("hudi-region-request").factory());

    /**
     * The copy of a table to which a request goes.
     *
     * @param authoritative whether this is the primary's copy and the query takes its snapshot from there
     * @param rootExists a request that involves no table, and so shows whether the region itself answers
     */
    record Target(Region region, String table, boolean authoritative, BooleanSupplier rootExists) {}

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

    /**
     * Sorts the local region first and the others by latency. A region that has not been measured yet counts as near,
     * so that it gets a request and is measured.
     */
    public List<Region> nearestFirst(List<Region> regions) {
        Map<Region, Double> distances = Maps.toMap(
                regions, region -> local(region) ? -1 : health(region).latencyMillis());
        return regions.stream().sorted(comparing(distances::get)).toList();
    }

    /**
     * Runs a request, and reports an outage as HUDI_REGION_UNAVAILABLE. A missing file or a denied read shows that the
     * region answers, so those errors are passed on unchanged.
     *
     * @param timeouts the request's time limit as a multiple of the configured time-out. Small requests pass 1, and
     *     only their latency is measured
     */
    <T> T send(Target target, double timeouts, Supplier<T> request) {
        return send(target, timeouts, () -> false, request);
    }

    /** @param madeProgress says whether the request has advanced since the last call, which restarts its time limit */
    <T> T send(Target target, double timeouts, BooleanSupplier madeProgress, Supplier<T> request) {
        Region region = target.region();
        RegionHealth state = health(region);
        admit(target);
        long start = System.nanoTime();
        try {
            T result = runWithTimeout((long) (timeoutNanos * timeouts), madeProgress, request);
            state.recordAnswer();
            if (timeouts == 1) {
                state.recordLatency(System.nanoTime() - start);
            }
            return result;
        } catch (TimeoutException e) {
            throw outage(
                    target, "no answer within " + Duration.succinctNanos((long) (timeoutNanos * timeouts)), true, e);
        } catch (ExecutionException e) {
            if (HUDI_FILESYSTEM_ERROR.matches(e.getCause()) && !StorageErrors.isDenial(e.getCause())) {
                throw outage(target, String.valueOf(Throwables.getRootCause(e).getMessage()), false, e.getCause());
            }
            if (e.getCause() instanceof RootAbsentException) {
                throw outage(target, "its root %s is absent".formatted(region.root()), false, null);
            }
            state.recordAnswer();
            Throwables.throwIfUnchecked(e.getCause());
            throw new IllegalStateException(e);
        }
    }

    /**
     * Fails at once if the target is known to be down or to hang, so that the caller moves on to another region. Only
     * the primary knows the newest snapshot, so a primary that is down is checked again for every request.
     */
    private void admit(Target target) {
        RegionHealth state = health(target.region());
        if (!state.admit() && !(target.authoritative() && rootAnswers(target, RECHECK_TIMEOUTS))) {
            throw unavailable(target.region(), state.lastError(), null);
        }
        if (!target.authoritative() && state.available() && state.hangs(target.table())) {
            throw tableUnavailable(target, "a request has just timed out", null);
        }
    }

    private boolean rootAnswers(Target target, double timeouts) {
        RegionHealth state = health(target.region());
        // The check waits for at least four of the region's usual round trips, so that a distant region can pass it.
        long patience = Math.max(
                (long) (timeoutNanos * timeouts), Math.min(timeoutNanos, (long) (4e6 * state.latencyMillis())));
        boolean answers;
        try {
            answers = runWithTimeout(patience, () -> false, target.rootExists()::getAsBoolean);
        } catch (ExecutionException e) {
            answers = StorageErrors.isDenial(e.getCause());
        } catch (TimeoutException _) {
            answers = false;
        }
        if (answers) {
            state.recordAnswer();
        }
        return answers;
    }

    private <T> T runWithTimeout(long nanos, BooleanSupplier madeProgress, Supplier<T> request)
            throws ExecutionException, TimeoutException {
        return TimeLimit.await(executor.submit(Context.current().wrap(request::get)), nanos, madeProgress);
    }

    /** Runs a clean-up in the background, where it can neither block on a region that hangs nor fail a query. */
    void discard(Runnable action) {
        executor.execute(() -> {
            try {
                action.run();
            } catch (TrinoException e) {
                Logger.get(RegionMonitor.class).debug(e, "Cannot close a file");
            }
        });
    }

    /**
     * Records a failed request and builds its error. One table can hang or fail by itself, so the region is marked as
     * down only if its root does not answer either.
     */
    private TrinoException outage(Target target, String reason, boolean timedOut, @Nullable Throwable cause) {
        RegionHealth state = health(target.region());
        if (state.recordFailure(reason, timedOut)) {
            if (rootAnswers(target, CONFIRMATION_TIMEOUTS)) {
                if (timedOut) {
                    state.recordHangingTable(target.table());
                }
                return tableUnavailable(target, reason, cause);
            }
            state.markDown();
        }
        return unavailable(target.region(), reason, cause);
    }

    private static TrinoException tableUnavailable(Target target, String reason, @Nullable Throwable cause) {
        return new TrinoException(
                HUDI_REGION_UNAVAILABLE,
                "Region %s answers, but not for %s: %s"
                        .formatted(target.region().name(), target.region().locate(target.table()), reason),
                cause);
    }

    private static TrinoException unavailable(Region region, String reason, @Nullable Throwable cause) {
        return new TrinoException(
                HUDI_REGION_UNAVAILABLE, "Region %s is down: %s".formatted(region.name(), reason), cause);
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }

    /** Signals that a region's root folder is gone, which counts as an outage. */
    static final class RootAbsentException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }
}
