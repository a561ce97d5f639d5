/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import io.hudinative.connector.table.NodeServices;
import io.trino.spi.procedure.Procedure;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/** {@code CALL system.flush_caches()}. No result depends on it: it is for benchmarks, and for files repaired in place. */
final class FlushCachesProcedure {
    private FlushCachesProcedure() {}

    static Procedure create(NodeServices services) {
        try {
            MethodHandle flush = MethodHandles.lookup()
                    .findVirtual(NodeServices.class, "flushCaches", MethodType.methodType(void.class));
            return new Procedure("system", "flush_caches", List.of(), flush.bindTo(services));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
