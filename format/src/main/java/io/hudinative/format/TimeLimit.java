/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import com.google.common.math.LongMath;
import io.airlift.units.Duration;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Gives up on a storage request that gets no answer. The request runs on a virtual thread while its caller waits,
 * because interrupting a virtual thread ends a blocked socket read, whereas a platform thread would stay blocked.
 */
public final class TimeLimit {
    /** Runs each request on the caller's thread, and waits for as long as it takes. */
    public static final TimeLimit NONE = new TimeLimit(Optional.empty(), 0);

    // A transfer gets more time by its size, as if the link carried only this many bytes in a second.
    private static final int SLOWEST_BYTES_PER_SECOND = 1 << 20;

    private final Optional<ExecutorService> threads;
    private final long nanos;

    public interface Request<T> {
        T send() throws IOException;
    }

    public TimeLimit(ExecutorService virtualThreads, Duration limit) {
        this(Optional.of(virtualThreads), limit.roundTo(NANOSECONDS));
    }

    private TimeLimit(Optional<ExecutorService> threads, long nanos) {
        this.threads = threads;
        this.nanos = nanos;
    }

    /**
     * @param bytes how much the request transfers
     * @param madeProgress says whether the request has advanced since the last call, which restarts its time
     * @throws InterruptedIOException if the time is up
     */
    public <T> T run(long bytes, BooleanSupplier madeProgress, Request<T> request) throws IOException {
        if (threads.isEmpty()) {
            return request.send();
        }
        long allowed = LongMath.saturatedAdd(nanos, SECONDS.toNanos(bytes / SLOWEST_BYTES_PER_SECOND));
        try {
            return await(threads.get().submit(request::send), allowed, madeProgress);
        } catch (TimeoutException _) {
            throw new InterruptedIOException("no answer within " + Duration.succinctNanos(allowed));
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            Throwables.throwIfInstanceOf(e.getCause(), IOException.class);
            throw new IOException(e);
        }
    }

    /** Waits for a request, and interrupts it if the time is up or the caller's query is cancelled. */
    public static <T> T await(Future<T> request, long nanos, BooleanSupplier madeProgress)
            throws ExecutionException, TimeoutException {
        try {
            while (true) {
                try {
                    return request.get(nanos, NANOSECONDS);
                } catch (TimeoutException e) {
                    if (!madeProgress.getAsBoolean()) {
                        throw e;
                    }
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(HUDI_FILESYSTEM_ERROR, "The read was interrupted", e);
        } finally {
            request.cancel(true);
        }
    }
}
