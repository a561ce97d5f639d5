/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;

import io.trino.spi.TrinoException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Lets a long loop notice that its query was cancelled, which Trino signals by interrupting the thread. */
public final class Cancellation {
    private static final ThreadLocal<BooleanSupplier> WATCHED = ThreadLocal.withInitial(() -> () -> false);

    private Cancellation() {}

    public static void check() {
        if (Thread.currentThread().isInterrupted() || WATCHED.get().getAsBoolean()) {
            throw new TrinoException(HUDI_FILESYSTEM_ERROR, "The read was interrupted");
        }
    }

    /** Runs a step that Trino would interrupt late or never, so that {@link #check} also obeys the given flag. */
    public static <T> T watching(BooleanSupplier cancelled, Supplier<T> step) {
        BooleanSupplier outer = WATCHED.get();
        WATCHED.set(cancelled);
        try {
            return step.get();
        } finally {
            WATCHED.set(outer);
        }
    }

    public static void watching(BooleanSupplier cancelled, Runnable step) {
        watching(cancelled, () -> {
            step.run();
            return step;
        });
    }

    /** Runs a cleanup that must happen even in a cancelled query. */
    public static void despite(Runnable cleanup) {
        boolean interrupted = Thread.interrupted();
        try {
            watching(() -> false, cleanup);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
