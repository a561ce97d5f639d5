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
 * Overlaps one query's storage requests on the node's threads. The caller takes part in the work, so it gets on when all
 * threads are busy, and nested use cannot deadlock. Nested steps share the query's helpers.
 */
public final class Parallel {
    public static final Parallel SERIAL = new Parallel(Runnable::run, 1);

    private final Executor executor;
    private final Semaphore freeHelpers;
    private final int width;

    /** @param width how many threads work for the query at most, with its own */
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

    /** For work that computes more than it waits. */
    public Parallel onCores() {
        return atMost(Runtime.getRuntime().availableProcessors());
    }

    /** Results in the order of the items. After a failure no further item is started, and an interrupt reaches the helpers too. */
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

    /** For suppliers that remember their value. */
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

        /** One item, and then back to the end of the pool's queue, so that queries take turns. */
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

        /** They use what the caller has open, so it waits for them even when it is interrupted. */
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
