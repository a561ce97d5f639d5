/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Records what one node has seen of one region: its latency, its errors, its lag, and whether it is down.
 *
 * <p>Failures alone never mark a region as down, because one table can fail while the others work. They only prompt
 * {@link RegionMonitor} to check the region's root folder, and that check decides.
 */
public final class RegionHealth {
    private static final int FAILURES_BEFORE_ROOT_CHECK = 3;
    private static final double LATENCY_SMOOTHING = 0.2;

    private final Ticker ticker;
    private final long retryNanos;
    private double latencyNanos;
    private long consecutiveFailures;
    private boolean down;
    private long errors;
    private long failovers;
    // For each table, this holds when its copy fell behind, or empty if the copy was current when last inspected.
    private final Map<String, Optional<Instant>> behindSince = new HashMap<>();
    private long retryAt;
    // These tables timed out although the region answers. Each maps to the time of its next attempt.
    private final Map<String, Long> hangingTables = new HashMap<>();
    private String lastError = "";

    RegionHealth(Ticker ticker, long retryNanos) {
        this.ticker = ticker;
        this.retryNanos = retryNanos;
    }

    /**
     * Returns whether a request may be sent. While the region is down, one request in each retry interval is let
     * through to see whether it is back.
     */
    synchronized boolean admit() {
        if (awaitsRetry()) {
            return false;
        }
        retryAt = ticker.read() + retryNanos;
        return true;
    }

    /** Returns whether the region is down and its next attempt is not due yet. */
    synchronized boolean awaitsRetry() {
        return !available() && ticker.read() - retryAt < 0;
    }

    synchronized boolean hangs(String table) {
        hangingTables.values().removeIf(due -> ticker.read() - due >= 0);
        return hangingTables.containsKey(table);
    }

    synchronized void recordHangingTable(String table) {
        hangingTables.put(table, ticker.read() + retryNanos);
    }

    synchronized void recordAnswer() {
        down = false;
        consecutiveFailures = 0;
    }

    synchronized void recordLatency(long nanos) {
        latencyNanos = latencyNanos == 0 ? nanos : latencyNanos + LATENCY_SMOOTHING * (nanos - latencyNanos);
    }

    /**
     * Records a failed request, and returns whether the region's root should now be checked. One time-out is enough for
     * that, because waiting for more would stall more queries.
     */
    synchronized boolean recordFailure(String reason, boolean timedOut) {
        errors++;
        lastError = reason;
        consecutiveFailures++;
        retryAt = ticker.read() + retryNanos;
        return !down && (timedOut || consecutiveFailures >= FAILURES_BEFORE_ROOT_CHECK);
    }

    synchronized void markDown() {
        down = true;
        retryAt = ticker.read() + retryNanos;
    }

    synchronized void countFailover() {
        failovers++;
    }

    synchronized void recordLag(String table, boolean current, Optional<Instant> since) {
        if (current || since.isPresent()) {
            behindSince.put(table, current ? Optional.empty() : since);
        } else {
            behindSince.remove(table);
        }
    }

    /** Returns the lag of the table that is furthest behind in this region, or NaN if no lag is known. */
    public synchronized double lagSeconds(Instant now) {
        return behindSince.values().stream()
                .mapToDouble(since ->
                        Math.max(0, Duration.between(since.orElse(now), now).toMillis() / 1e3))
                .max()
                .orElse(Double.NaN);
    }

    /** Returns how many snapshots this region has supplied in place of the primary. */
    public synchronized long failovers() {
        return failovers;
    }

    public synchronized boolean available() {
        return !down;
    }

    /** Returns the moving average of the latency of small requests, or zero before the first one. */
    public synchronized double latencyMillis() {
        return latencyNanos / 1e6;
    }

    public synchronized long errors() {
        return errors;
    }

    synchronized String lastError() {
        return lastError;
    }
}
