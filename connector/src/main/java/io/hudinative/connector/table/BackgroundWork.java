/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** A task on a pool's thread that a cancelled query can interrupt, which a {@code CompletableFuture} cannot do. */
public final class BackgroundWork<T> {
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private Thread thread;

    private BackgroundWork() {}

    public static <T> BackgroundWork<T> start(Executor executor, Supplier<T> work) {
        BackgroundWork<T> started = new BackgroundWork<>();
        executor.execute(() -> started.run(work));
        return started;
    }

    private void run(Supplier<T> work) {
        synchronized (this) {
            if (ended.isDone()) {
                return;
            }
            thread = Thread.currentThread();
        }
        // supplyAsync would wrap a failure, and the user's message would then begin with a class name.
        Runnable report;
        try {
            T value = work.get();
            report = () -> result.complete(value);
        } catch (RuntimeException | Error e) {
            report = () -> result.completeExceptionally(e);
        }
        synchronized (this) {
            thread = null;
        }
        report.run();
        ended.complete(null);
    }

    public CompletableFuture<T> result() {
        return result;
    }

    /**
     * Returns a future that completes when the task has stopped. It never fails, as the engine expects when it waits.
     */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    /** Cancels the task. One that has begun is interrupted, and {@link #ended} tells when it has stopped. */
    public synchronized void cancel() {
        if (thread != null) {
            thread.interrupt();
        } else {
            result.cancel(false);
            ended.complete(null);
        }
    }
}
