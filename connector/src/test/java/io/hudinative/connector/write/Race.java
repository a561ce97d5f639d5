/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

import io.trino.testing.QueryFailedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs writers at the same time. */
final class Race {
    private Race() {}

    static <T> List<T> run(int writers, IntFunction<T> writer) {
        try (ExecutorService threads = Executors.newFixedThreadPool(writers)) {
            return IntStream.range(0, writers)
                    .mapToObj(number -> CompletableFuture.supplyAsync(() -> writer.apply(number), threads))
                    .toList()
                    .stream()
                    .map(CompletableFuture::join)
                    .toList();
        }
    }

    /** Returns false if the write has lost to a rival. Any other failure is one of the test's. */
    static boolean commits(Runnable write) {
        try {
            write.run();
            return true;
        } catch (QueryFailedException e) {
            assertTrinoExceptionThrownBy(() -> {
                        throw e;
                    })
                    .hasErrorCode(TRANSACTION_CONFLICT);
            return false;
        }
    }
}
