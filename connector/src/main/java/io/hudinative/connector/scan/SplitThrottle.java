/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.hudinative.connector.config.BundledSessionProperties;
import io.trino.spi.connector.ConnectorSession;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Limits how fast one scan hands out splits, without holding a thread. */
final class SplitThrottle {
    private final int splitsPerSecond;
    private final int maxBatch;
    private long nextNanos = System.nanoTime();

    SplitThrottle(ConnectorSession session) {
        this.splitsPerSecond = BundledSessionProperties.maxSplitsPerSecond(session);
        this.maxBatch = Math.min(splitsPerSecond, BundledSessionProperties.maxOutstandingSplits(session));
    }

    int maxBatch() {
        return maxBatch;
    }

    /** Returns an executor that waits until the rate allows another batch. The wait is at most a second. */
    Executor whenAllowed(Executor executor) {
        long wait = nextNanos - System.nanoTime();
        return wait > 0 ? CompletableFuture.delayedExecutor(wait, NANOSECONDS, executor) : executor;
    }

    void handedOut(int splits) {
        nextNanos = System.nanoTime() + SECONDS.toNanos(splits) / splitsPerSecond;
    }
}
