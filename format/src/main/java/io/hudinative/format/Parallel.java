/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs one query's storage requests concurrently on the node's thread pool.
 *
 * <p>The calling thread works through the items too, and pool threads, called helpers here, join in as they become
 * free. So a call makes progress even when the pool is busy, and nested calls cannot deadlock. Nested calls share the
 * query's limit on helpers.
 */
public final class Parallel {
    public static final Parallel SERIAL = new Parallel(Runnable::run, 1);

    private final Executor executor;
    private final Semaphore freeHelpers;
    private final int width;

    /** @param width the most threads that work for the query at once, the calling thread included */
    public Parallel(Executor executor, int width) {
        this(executor, new Semaphore(width - 1), width);
    }

    private Parallel(Executor executor, Semaphore freeHelpers, int width) {
        this.executor = requireNonNull(executor, "executor is null");
        this.freeHelpers = freeHelpers;
        this.width = width;
    }

    public int width() {
        return width;
    }

    public Parallel atMost(int threads) {
        return new Parallel(executor, freeHelpers, Math.min(width, threads));
    }

    /** Returns a view limited to one thread per core, for work that uses the CPU more than it waits for storage. */
    public Parallel onCores() {
        return atMost(Runtime.getRuntime().availableProcessors());
    }

    /**
     * Applies the function to the items concurrently, and returns the results in the order of the items. After a
     * failure no further item is started. Interrupting the caller also interrupts the helpers.
     */
    public <T, R> List<R> map(List<T> items, Function<T, R> function) {
        return items.size() <= 1
                ? items.stream().map(function).collect(toImmutableList())
                : new Step<>(items, function).run();
    }

    public <T, R> List<R> flatMap(List<T> items, Function<T, Stream<R>> function) {
        return map(items, item -> function.apply(item).toList()).stream()
                .flatMap(List::stream)
                .toList();
    }

    public <T> void forEach(List<T> items, Consumer<T> action) {
        map(items, item -> {
            action.accept(item);
            return item;
        });
    }

    /** Calls memoizing suppliers concurrently, so that later calls of them return at once. */
    public void prefetch(List<Supplier<?>> values) {
        map(values, Supplier::get);
    }

    private final class Step<T, R> {
        private final List<T> items;
        private final Function<T, R> function;
        private final AtomicReferenceArray<R> results;
        private final AtomicReference<Throwable> failure = new AtomicReference<>();
        private final AtomicInteger next = new AtomicInteger();
        private final Set<Thread> working = new HashSet<>();
        private int helpers;

        Step(List<T> items, Function<T, R> function) {
            this.items = items;
            this.function = function;
            this.results = new AtomicReferenceArray<>(items.size());
        }

        List<R> run() {
            do {
                while (helpers < Math.min(width, items.size()) - 1
                        && next.get() < items.size() - 1
                        && freeHelpers.tryAcquire()) {
                    helpers++;
                    executor.execute(this::help);
                }
            } while (runNext());
            awaitHelpers();
            if (failure.get() != null) {
                Throwables.throwIfUnchecked(failure.get());
            }
            return IntStream.range(0, items.size()).mapToObj(results::get).collect(toImmutableList());
        }

        private boolean runNext() {
            int index = next.getAndIncrement();
            if (index >= items.size() || failure.get() != null) {
                return false;
            }
            try {
                Cancellation.check();
                results.set(index, function.apply(items.get(index)));
            } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, e);
            }
            return true;
        }

        /** Runs one item and then rejoins the end of the pool's queue, so that concurrent queries take turns. */
        private void help() {
            synchronized (this) {
                working.add(Thread.currentThread());
            }
            boolean more = runNext();
            synchronized (this) {
                working.remove(Thread.currentThread());
                notifyAll();
            }
            if (more) {
                executor.execute(this::help);
            } else {
                freeHelpers.release();
            }
        }

        /**
         * Waits for the helpers even when the caller is interrupted, because they use files that the caller will close.
         */
        private synchronized void awaitHelpers() {
            boolean interrupted = false;
            while (!working.isEmpty()) {
                try {
                    wait();
                } catch (InterruptedException _) {
                    interrupted = true;
                    working.forEach(Thread::interrupt);
                }
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
