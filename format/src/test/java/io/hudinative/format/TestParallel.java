/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
final class TestParallel {
    private static final List<Integer> ITEMS = IntStream.range(0, 200).boxed().toList();

    @Test
    void overlapsAsManyItemsAsItsWidth() {
        Set<Thread> workers = ConcurrentHashMap.newKeySet();
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch together = new CountDownLatch(4);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Integer> results = new Parallel(threads, 4).map(ITEMS, item -> {
                workers.add(Thread.currentThread());
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                together.countDown();
                Uninterruptibles.awaitUninterruptibly(together);
                running.decrementAndGet();
                return -item;
            });

            assertThat(results).isEqualTo(Lists.transform(ITEMS, item -> -item));
        }
        // Helpers queue anew after each item, so more threads than the width may take a turn.
        assertThat(most).hasValue(4);
        assertThat(workers).contains(Thread.currentThread());
    }

    @Test
    void nestedUseFinishesOnOneThread() {
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Parallel parallel = new Parallel(thread, 8);

            assertThat(parallel.map(ITEMS, _ -> parallel.map(ITEMS, item -> item)))
                    .hasSameSizeAs(ITEMS)
                    .containsOnly(ITEMS);
        }
    }

    @Test
    void failureStopsTheRestAndReachesTheCallerUnwrapped() {
        RuntimeException failure = new IllegalStateException();
        List<Integer> started = new ArrayList<>();

        // With an executor that never gets to its tasks, the caller takes the items in order.
        assertThatThrownBy(() -> new Parallel(_ -> {}, 4).forEach(ITEMS, item -> {
                    started.add(item);
                    if (item == 2) {
                        throw failure;
                    }
                }))
                .isSameAs(failure);
        assertThat(started).containsExactly(0, 1, 2);
    }

    @Test
    void nestedStepsShareOneWidth() {
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<Integer> few = ITEMS.subList(0, 6);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Parallel parallel = new Parallel(threads, 4);
            parallel.forEach(
                    few,
                    _ -> parallel.forEach(
                            few,
                            _ -> parallel.forEach(few, _ -> {
                                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
                                running.decrementAndGet();
                            })));
        }
        assertThat(most).hasValueBetween(2, 4);
    }

    @Test
    void queriesTakeTurnsOnAThread() {
        Queue<Runnable> queue = new ArrayDeque<>();
        List<String> helped = new ArrayList<>();
        AtomicBoolean helping = new AtomicBoolean();
        Function<String, Consumer<Integer>> record = query -> _ -> {
            if (helping.get()) {
                helped.add(query);
            }
        };
        // Each query's own thread is held up in its first item, while one pool thread works off the queue.
        new Parallel(queue::add, 2)
                .forEach(List.of(0, 1, 2, 3), record.apply("first").andThen(outer -> {
                    if (outer == 0) {
                        new Parallel(queue::add, 2)
                                .forEach(
                                        List.of(0, 1, 2, 3),
                                        record.apply("second").andThen(inner -> {
                                            while (inner == 0 && !queue.isEmpty()) {
                                                helping.set(true);
                                                queue.remove().run();
                                            }
                                        }));
                    }
                }));
        assertThat(helped).containsExactly("first", "second", "first", "second", "first", "second");
    }

    /** A helper that starts at once has taken its item before the next one is asked for. */
    @Test
    void startsEveryItemAtOnceHoweverQuickTheHelpersAre() {
        int count = 6;
        Semaphore started = new Semaphore(0);
        CountDownLatch all = new CountDownLatch(count);
        Executor quick = task -> {
            started.drainPermits();
            new Thread(task).start();
            if (all.getCount() > 0) {
                started.acquireUninterruptibly();
            }
        };

        List<Boolean> together = new Parallel(quick, 16).map(Collections.nCopies(count, 0), _ -> {
            all.countDown();
            started.release();
            return Uninterruptibles.awaitUninterruptibly(all, 5, SECONDS);
        });

        assertThat(together).containsOnly(true);
    }
}
