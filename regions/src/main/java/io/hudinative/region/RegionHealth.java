/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What one node has seen of one region: its latency, its lag, and a circuit breaker over its failures. */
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
    // By table, as last inspected: when it fell behind, or nothing if it was current.
    private final Map<String, Optional<Instant>> behindSince = new HashMap<>();
    private long retryAt;
    // The tables that hang while the region answers, with when each is tried again.
    private final Map<String, Long> hangingTables = new HashMap<>();
    private String lastError = "";

    RegionHealth(Ticker ticker, long retryNanos) {
        this.ticker = ticker;
        this.retryNanos = retryNanos;
    }

    /** While the breaker is open, one request in each interval gets through, to see whether the region is back. */
    synchronized boolean admit() {
        if (awaitsRetry()) {
            return false;
        }
        retryAt = ticker.read() + retryNanos;
        return true;
    }

    /** Whether it is down, and not yet due to be tried again. */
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
     * Returns whether the region is now in doubt. One time-out is enough, as waiting for two more would stall more queries.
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

    /** That of its table that is furthest behind, or NaN while none is known. */
    public synchronized double lagSeconds(Instant now) {
        return behindSince.values().stream()
                .mapToDouble(since ->
                        Math.max(0, Duration.between(since.orElse(now), now).toMillis() / 1e3))
                .max()
                .orElse(Double.NaN);
    }

    /** How many snapshots it has given in place of the primary. */
    public synchronized long failovers() {
        return failovers;
    }

    public synchronized boolean available() {
        return !down;
    }

    /** Of small requests; zero before the first. */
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
