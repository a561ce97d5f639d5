/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static io.airlift.concurrent.MoreFutures.getFutureValue;

import io.hudinative.adapter.PageSource;
import io.hudinative.connector.table.BackgroundWork;
import io.hudinative.connector.table.HudiTracing;
import io.hudinative.format.Counters;
import io.hudinative.format.storage.MeteredBytes;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.opentelemetry.api.trace.Span;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Hands a split's pages to the engine. A page that may take long, as it waits for a merge or for a store that could
 * hang, is made on one of the connector's pools. The driver's thread can then do other work meanwhile.
 */
final class HudiPageSource extends PageSource {
    private final PageStream pages;
    private final Counters counters;
    private final Span span;
    private final Executor executor;
    private long slowPages;
    private BackgroundWork<SourcePage> pending;
    private boolean finished;

    /** @param slowPages how many of the first pages may take long */
    HudiPageSource(PageStream pages, Counters counters, Span span, Executor executor, long slowPages) {
        this.span = span;
        this.pages = pages;
        this.counters = counters;
        this.executor = executor;
        this.slowPages = slowPages;
    }

    @Override
    public SourcePage getNextSourcePage() {
        if (!finished && pending == null && slowPages > 0) {
            slowPages--;
            pending = BackgroundWork.start(executor, this::next);
        }
        if (finished || (pending != null && !pending.result().isDone())) {
            return null;
        }
        SourcePage page = pending == null ? next() : getFutureValue(pending.result());
        pending = null;
        if (page == null) {
            close();
            return null;
        }
        // A summary gives an empty page whenever it has used up its turn.
        if (page.getPositionCount() == 0) {
            return null;
        }
        // A column is read only when the engine first asks for it, and that read belongs in the split's span too.
        return span.isRecording()
                ? new LazyPage(
                        page.getPositionCount(),
                        page.getChannelCount(),
                        channel -> HudiTracing.within(span, () -> page.getBlock(channel)))
                : page;
    }

    private SourcePage next() {
        return HudiTracing.within(span, pages::next);
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return pending == null ? NOT_BLOCKED : pending.ended().copy();
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return counters.get(MeteredBytes.BYTES_READ);
    }

    @Override
    public long getReadTimeNanos() {
        return counters.get(MeteredBytes.READ_NANOS);
    }

    @Override
    public Metrics getMetrics() {
        return QueryMetrics.of("read.", counters);
    }

    @Override
    public void close() {
        if (finished) {
            return;
        }
        finished = true;
        // The merge must not reserve memory after the engine has closed its account.
        if (pending != null) {
            pending.cancel();
            pending.ended().join();
        }
        HudiTracing.end(span, counters);
        pages.close();
    }
}
