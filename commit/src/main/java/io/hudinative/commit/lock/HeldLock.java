/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.log.Logger;
import io.hudinative.format.Cancellation;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadLocalRandom;

/** A table's lock while this process holds it. Its lease is renewed in the background. */
public final class HeldLock implements AutoCloseable {

    private static final Logger log = Logger.get(HeldLock.class);
    private static final int RENEW_SECONDS = 5;
    private static final int RELEASE_ATTEMPTS = 3;
    private static final int LONGEST_PAUSE_MILLIS = 250;

    private final LockProvider provider;
    private final LockProvider.Lease lease;
    private final ScheduledExecutorService timer;
    private final ScheduledFuture<?> renewal;
    private Optional<ScheduledFuture<?>> release = Optional.empty();
    private long holdUntilNanos = System.nanoTime();
    private boolean released;

    private HeldLock(LockProvider provider, LockProvider.Lease lease, ScheduledExecutorService timer) {
        this.provider = provider;
        this.lease = lease;
        this.timer = timer;
        this.renewal = timer.scheduleWithFixedDelay(this::renew, RENEW_SECONDS, RENEW_SECONDS, SECONDS);
    }

    public static HeldLock acquire(LockProvider provider, Duration timeout, ScheduledExecutorService timer) {
        long deadline = System.nanoTime() + timeout.toNanos();
        for (int pause = 10; ; pause = Math.min(LONGEST_PAUSE_MILLIS, pause + 10)) {
            Cancellation.check();
            Optional<LockProvider.Lease> lease = provider.tryAcquire();
            if (lease.isPresent()) {
                return new HeldLock(provider, lease.get(), timer);
            }
            if (System.nanoTime() - deadline > 0) {
                throw new TrinoException(
                        TRANSACTION_CONFLICT,
                        "Another writer has held the table's lock for %s seconds. The lock is %s. If its holder has died, remove it"
                                .formatted(timeout.toSeconds(), provider.describe()));
            }
            Uninterruptibles.sleepUninterruptibly(
                    Duration.ofMillis(ThreadLocalRandom.current().nextInt(pause)));
        }
    }

    /**
     * Returns a time that is later than any that an earlier holder has read.
     *
     * @param skew by how much the writers' clocks may differ. The lock is kept for so long, and so the next holder reads a later time
     */
    public synchronized Instant readClock(Duration skew) {
        holdUntilNanos = System.nanoTime() + skew.toNanos();
        return Instant.now();
    }

    /** Fails unless the lock is still ours. */
    public synchronized void check() {
        if (released || !lease.renew()) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Another writer has taken over the table's lock, which is " + provider.describe());
        }
    }

    /** Lets the caller go on while the clock skew passes. Until then, {@link #keep} can take the lock back. */
    public synchronized void closeInBackground() {
        release = Optional.of(timer.schedule(this::close, holdUntilNanos - System.nanoTime(), NANOSECONDS));
    }

    /** Calls off {@link #closeInBackground}, and returns false if it is too late. */
    public synchronized boolean keep() {
        boolean kept = release.filter(task -> task.getDelay(NANOSECONDS) > 0 && task.cancel(false))
                .isPresent();
        release = Optional.empty();
        return kept && !released;
    }

    /** Frees the lock. A failure is only logged, as the caller may have committed, and the lease runs out anyway. */
    @Override
    public synchronized void close() {
        if (released) {
            return;
        }
        released = true;
        renewal.cancel(false);
        Uninterruptibles.sleepUninterruptibly(holdUntilNanos - System.nanoTime(), NANOSECONDS);
        // Hudi's writers would wait for ever for a lock file that is left.
        for (int attempt = 0; attempt < RELEASE_ATTEMPTS; attempt++) {
            try {
                Cancellation.despite(lease::release);
                return;
            } catch (RuntimeException e) {
                log.warn(e, "Cannot release %s", provider.describe());
            }
        }
    }

    private synchronized void renew() {
        try {
            if (!released && !lease.renew()) {
                renewal.cancel(false);
            }
        } catch (RuntimeException e) {
            log.warn(e, "Cannot renew %s", provider.describe());
        }
    }
}
