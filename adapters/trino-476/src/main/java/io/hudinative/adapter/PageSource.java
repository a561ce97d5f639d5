/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.connector.ConnectorPageSource;

/** Reports a page source's memory. Trino 476 to 481 ask for it between pages, and are not told of changes. */
public abstract class PageSource implements ConnectorPageSource {
    private AggregatedMemoryContext memory;

    PageSource reporting(AggregatedMemoryContext account) {
        memory = account;
        return this;
    }

    @Override
    public final long getMemoryUsage() {
        return memory.getBytes();
    }
}
