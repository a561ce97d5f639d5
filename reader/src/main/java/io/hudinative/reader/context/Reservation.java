/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.context;

import io.trino.memory.context.LocalMemoryContext;

/** Reports to Trino the memory that one step of a read holds, until it is closed. */
public record Reservation(LocalMemoryContext context) implements AutoCloseable {

    // The future is ignored because a page source cannot wait for memory. Trino blocks its driver between pages
    // instead.
    @SuppressWarnings("FutureReturnValueIgnored")
    public void setBytes(long bytes) {
        context.setBytes(bytes);
    }

    @Override
    public void close() {
        context.close();
    }
}
