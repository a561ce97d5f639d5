/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Overlaps storage requests. The caller takes part in the work, so nested use cannot deadlock. */
public final class Parallel {
    public static final Parallel SERIAL = new Parallel(Runnable::run, 1);

    private final Executor executor;
    private final int width;

    public Parallel(Executor executor, int width) {
        this.executor = requireNonNull(executor, "executor is null");
        this.width = width;
    }

    public Parallel atMost(int threads) {
        return new Parallel(executor, Math.min(width, threads));
    }

    /** Results in the order of the items. After a failure no further item is started. */
    public <T, R> List<R> map(List<T> items, Function<T, R> function) {
        if (items.size() <= 1 || width == 1) {
            return items.stream().map(function).collect(toImmutableList());
        }
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        AtomicReference<Throwable> failure = new AtomicReference<>();
        AtomicInteger next = new AtomicInteger();
        CountDownLatch pending = new CountDownLatch(items.size());
        Runnable worker = () -> {
            for (int index = next.getAndIncrement(); index < items.size(); index = next.getAndIncrement()) {
                try {
                    if (failure.get() == null) {
                        results.set(index, function.apply(items.get(index)));
                    }
                } catch (RuntimeException | Error e) {
                    failure.compareAndSet(null, e);
                } finally {
                    pending.countDown();
                }
            }
        };
        for (int helper = 1; helper < Math.min(width, items.size()) && next.get() < items.size(); helper++) {
            executor.execute(worker);
        }
        worker.run();
        Uninterruptibles.awaitUninterruptibly(pending);
        if (failure.get() != null) {
            Throwables.throwIfUnchecked(failure.get());
        }
        return IntStream.range(0, items.size()).mapToObj(results::get).collect(toImmutableList());
    }

    public <T> void forEach(List<T> items, Consumer<T> action) {
        map(items, item -> {
            action.accept(item);
            return item;
        });
    }
}
