/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import io.hudinative.connector.testing.Warehouse;
import io.trino.metadata.InternalFunctionBundle;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;
import io.trino.spi.type.StandardTypes;
import io.trino.testing.QueryRunner;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** The SQL function {@code overtaken}, which holds a statement up while something else happens. */
public final class Overtaking {
    private static final AtomicReference<Runnable> MEANWHILE = new AtomicReference<>(() -> {});
    private static final Set<QueryRunner> KNOWING = ConcurrentHashMap.newKeySet();

    private Overtaking() {}

    /** Sets what the function's next call waits for. */
    static void next(Warehouse shop, Runnable meanwhile) {
        if (KNOWING.add(shop.runner())) {
            shop.runner().addFunctions(InternalFunctionBundle.extractFunctions(Overtaking.class));
        }
        MEANWHILE.set(meanwhile);
    }

    /** Returns its argument. */
    @ScalarFunction(deterministic = false)
    @SqlType(StandardTypes.INTEGER)
    public static long overtaken(@SqlType(StandardTypes.INTEGER) long value) {
        CompletableFuture.runAsync(MEANWHILE.getAndSet(() -> {})).join();
        return value;
    }
}
