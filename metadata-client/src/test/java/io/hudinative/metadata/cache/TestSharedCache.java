/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.Collections;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSharedCache {
    private record Key(int id) implements CacheKey<Value> {}

    private record Value(long retainedBytes) implements Retained {}

    private final SharedCache cache = new SharedCache(100_000);

    @Test
    void loadsOnceForManyThreads() throws Exception {
        int threadCount = 8;
        AtomicInteger loads = new AtomicInteger();
        CountDownLatch asking = new CountDownLatch(threadCount);
        Callable<Value> get = () -> {
            asking.countDown();
            return cache.get(new Key(1), () -> {
                Uninterruptibles.awaitUninterruptibly(asking);
                return new Value(loads.incrementAndGet());
            });
        };
        try (ExecutorService threads = Executors.newFixedThreadPool(threadCount)) {
            for (Future<Value> result : threads.invokeAll(Collections.nCopies(threadCount, get))) {
                assertThat(result.get()).isEqualTo(new Value(1));
            }
        }

        assertThat(cache.misses()).isEqualTo(1);
        assertThat(cache.hits()).isEqualTo(threadCount - 1);
    }

    @Test
    void keepsNoFailure() {
        assertThatThrownBy(() -> cache.get(new Key(1), () -> {
                    throw new IllegalStateException("storage is down");
                }))
                .hasMessage("storage is down");

        assertThat(cache.getIfPresent(new Key(1))).isEmpty();
        assertThat(cache.usedBytes()).isZero();
        assertThat(cache.get(new Key(1), () -> new Value(2))).isEqualTo(new Value(2));
    }

    @Test
    void waiterLoadsForItselfWhenAnotherQuerysLoadFails() throws Exception {
        FutureTask<Value> waiter = new FutureTask<>(() -> cache.get(new Key(1), () -> new Value(2)));

        assertThatThrownBy(() -> cache.get(new Key(1), () -> {
                    Thread thread = Thread.ofPlatform().start(waiter);
                    while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
                        Thread.yield();
                    }
                    throw new CancellationException();
                }))
                .isInstanceOf(CancellationException.class);

        assertThat(waiter.get()).isEqualTo(new Value(2));
    }

    @Test
    void loaderMayUseTheCache() {
        Value outer = cache.get(new Key(1), () -> {
            assertThat(cache.getIfPresent(new Key(1))).isEmpty();
            return cache.get(new Key(2), () -> new Value(7));
        });

        assertThat(cache.getIfPresent(new Key(1))).contains(outer);
        assertThat(cache.getIfPresent(new Key(2))).contains(outer);
    }

    @Test
    void staysWithinItsBytes() {
        Random random = new Random(1);
        for (int id = 0; id < 500; id++) {
            cache.get(new Key(id), () -> new Value(random.nextInt(20_000)));
        }

        long held = IntStream.range(0, 500)
                .mapToObj(id -> cache.getIfPresent(new Key(id)))
                .flatMap(Optional::stream)
                .mapToLong(Value::retainedBytes)
                .sum();
        assertThat(held).isPositive().isLessThanOrEqualTo(cache.usedBytes());
        assertThat(cache.usedBytes()).isLessThanOrEqualTo(cache.maxBytes());
    }

    @ParameterizedTest
    @ValueSource(longs = {100_001, 5L << 30})
    void valueLargerThanTheCacheIsReturnedButNotKept(long bytes) {
        assertThat(cache.get(new Key(1), () -> new Value(bytes))).isEqualTo(new Value(bytes));
        assertThat(cache.usedBytes()).isZero();
    }

    @Test
    void forgetsOnRequest() {
        cache.put(new Key(1), new Value(1));
        cache.put(new Key(2), new Value(2));

        cache.invalidate(new Key(1));
        assertThat(cache.getIfPresent(new Key(1))).isEmpty();
        assertThat(cache.getIfPresent(new Key(2))).isPresent();

        cache.clear();
        assertThat(cache.getIfPresent(new Key(2))).isEmpty();
        assertThat(cache.usedBytes()).isZero();
    }
}
