/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;

import io.trino.spi.TrinoException;

/** Lets a long loop notice that its query was cancelled, which Trino signals by interrupting the thread. */
public final class Cancellation {
    private Cancellation() {}

    public static void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new TrinoException(HUDI_FILESYSTEM_ERROR, "The read was interrupted");
        }
    }

    /** Runs a cleanup that must happen even in a cancelled query. */
    public static void despite(Runnable cleanup) {
        boolean interrupted = Thread.interrupted();
        try {
            cleanup.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
