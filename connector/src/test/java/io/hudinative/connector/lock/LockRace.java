/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.commit.lock.LockProvider;
import io.hudinative.commit.lock.LockProvider.Lease;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Lets several threads compete for a lock, and fails if two of them ever hold it at once. */
final class LockRace {
    private static final int THREADS = 6;
    private static final int TURNS = 4;

    private LockRace() {}

    static void run(Supplier<LockProvider> locks) throws InterruptedException, ExecutionException {
        AtomicInteger holders = new AtomicInteger();
        Callable<Integer> writer = () -> {
            LockProvider lock = locks.get();
            int most = 0;
            for (int turn = 0; turn < TURNS; turn++) {
                Optional<Lease> lease = lock.tryAcquire();
                while (lease.isEmpty()) {
                    Thread.sleep(5);
                    lease = lock.tryAcquire();
                }
                most = Math.max(most, holders.incrementAndGet());
                Thread.sleep(10);
                boolean kept = lease.get().renew();
                holders.decrementAndGet();
                lease.get().release();
                assertThat(kept).isTrue();
            }
            return most;
        };
        try (ExecutorService threads = Executors.newFixedThreadPool(THREADS)) {
            for (Future<Integer> most : threads.invokeAll(Collections.nCopies(THREADS, writer))) {
                assertThat(most.get()).isEqualTo(1);
            }
        }
    }
}
