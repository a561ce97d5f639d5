/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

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

    private record Value(long retainedBytes) implements Retained {}

    private static final CacheType<Integer, Value> VALUES =
            new CacheType<>("values", (_, value) -> value.retainedBytes());

    private final SharedCache budget = new SharedCache(100_000);
    private final WeighedCache<Integer, Value> cache = budget.of(VALUES);

    @Test
    void loadsOnceForManyThreads() throws Exception {
        int threadCount = 8;
        AtomicInteger loads = new AtomicInteger();
        CountDownLatch asking = new CountDownLatch(threadCount);
        Callable<Value> get = () -> {
            asking.countDown();
            return cache.get(1, () -> {
                Uninterruptibles.awaitUninterruptibly(asking);
                return new Value(loads.incrementAndGet());
            });
        };
        try (ExecutorService threads = Executors.newFixedThreadPool(threadCount)) {
            for (Future<Value> result : threads.invokeAll(Collections.nCopies(threadCount, get))) {
                assertThat(result.get()).isEqualTo(new Value(1));
            }
        }

        assertThat(budget.misses()).isEqualTo(1);
        assertThat(budget.hits()).isEqualTo(threadCount - 1);
    }

    @Test
    void keepsNoFailure() {
        assertThatThrownBy(() -> cache.get(1, () -> {
                    throw new IllegalStateException("storage is down");
                }))
                .hasMessage("storage is down");

        assertThat(cache.getIfPresent(1)).isEmpty();
        assertThat(budget.usedBytes()).isZero();
        assertThat(cache.get(1, () -> new Value(2))).isEqualTo(new Value(2));
    }

    @Test
    void waiterLoadsForItselfWhenAnotherQuerysLoadFails() throws Exception {
        FutureTask<Value> waiter = new FutureTask<>(() -> cache.get(1, () -> new Value(2)));

        assertThatThrownBy(() -> cache.get(1, () -> {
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
        Value outer = cache.get(1, () -> {
            assertThat(cache.getIfPresent(1)).isEmpty();
            return cache.get(2, () -> new Value(7));
        });

        assertThat(cache.getIfPresent(1)).contains(outer);
        assertThat(cache.getIfPresent(2)).contains(outer);
    }

    @Test
    void staysWithinItsBytes() {
        Random random = new Random(1);
        for (int id = 0; id < 500; id++) {
            cache.get(id, () -> new Value(random.nextInt(20_000)));
        }

        long held = IntStream.range(0, 500)
                .mapToObj(id -> cache.getIfPresent(id))
                .flatMap(Optional::stream)
                .mapToLong(Value::retainedBytes)
                .sum();
        assertThat(held).isPositive().isLessThanOrEqualTo(budget.usedBytes());
        assertThat(budget.usedBytes()).isLessThanOrEqualTo(budget.maxBytes());
    }

    @ParameterizedTest
    @ValueSource(longs = {100_001, 5L << 30})
    void valueLargerThanTheCacheIsReturnedButNotKept(long bytes) {
        assertThat(cache.get(1, () -> new Value(bytes))).isEqualTo(new Value(bytes));
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void forgetsOnRequest() {
        cache.put(1, new Value(1));
        cache.put(2, new Value(2));

        cache.invalidate(1);
        assertThat(cache.getIfPresent(1)).isEmpty();
        assertThat(cache.getIfPresent(2)).isPresent();

        budget.clear();
        assertThat(cache.getIfPresent(2)).isEmpty();
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void cachesKeepTheirOwnEntriesAndCountsButShareTheBudget() {
        WeighedCache<String, String> texts =
                budget.of(new CacheType<>("texts", (key, value) -> key.length() + value.length()));
        texts.put("k".repeat(60_000), "");
        assertThat(texts.getBytes()).isGreaterThan(60_000).isEqualTo(budget.usedBytes());
        cache.get(1, () -> new Value(60_000));
        cache.getIfPresent(2);

        assertThat(budget.usedBytes()).isLessThan(100_000).isEqualTo(texts.getBytes() + cache.getBytes());
        assertThat(cache.getMisses()).isEqualTo(2);
        assertThat(texts.getMisses()).isZero();
        assertThatThrownBy(() -> budget.of(new CacheType<>("texts", (_, _) -> 0)))
                .hasMessageContaining("texts");
    }
}
