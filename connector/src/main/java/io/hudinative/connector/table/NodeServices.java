/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;

import com.google.inject.Inject;
import io.hudinative.connector.HudiConfig;
import io.hudinative.metadata.Counters;
import io.hudinative.metadata.Parallel;
import io.hudinative.metadata.cache.SharedCache;
import io.hudinative.reader.merge.SliceResolver;
import io.hudinative.reader.payload.PayloadClasses;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.weakref.jmx.Managed;

/** What all queries of one catalog share on one node. */
public final class NodeServices {
    private final SharedCache cache;
    private final ExecutorService executor;
    private final Parallel parallel;
    private final PayloadClasses payloads;
    private final Counters counters = new Counters();
    private final AtomicLong flushedAt = new AtomicLong();

    @Inject
    public NodeServices(HudiConfig config, io.trino.spi.catalog.CatalogName catalog) {
        this.cache = new SharedCache(config.getCacheSize().toBytes());
        this.payloads = new PayloadClasses(config.getPayloadJarDirectory());
        this.executor = Executors.newCachedThreadPool(
                daemonThreadsNamed("hudi-" + catalog.toString().replace("%", "%%") + "-%s"));
        this.parallel = new Parallel(executor, config.getStorageParallelism());
    }

    public SharedCache cache() {
        return cache;
    }

    public ExecutorService executor() {
        return executor;
    }

    public Parallel parallel() {
        return parallel;
    }

    public PayloadClasses payloads() {
        return payloads;
    }

    public Counters counters() {
        return counters;
    }

    /** Table handles carry this to the workers, which then flush too. */
    public long flushedAt() {
        return flushedAt.get();
    }

    public void flushCaches() {
        flushUpTo(Math.max(System.currentTimeMillis(), flushedAt.get() + 1));
    }

    public void flushUpTo(long time) {
        if (flushedAt.getAndAccumulate(time, Math::max) < time) {
            cache.clear();
        }
    }

    @Managed
    public long getCacheHits() {
        return cache.hits();
    }

    @Managed
    public long getCacheMisses() {
        return cache.misses();
    }

    @Managed
    public long getCacheBytes() {
        return cache.usedBytes();
    }

    @Managed
    public long getIndexFallbacks() {
        return counters.get(Counters.INDEX_FALLBACKS);
    }

    @Managed
    public long getLogBytesMerged() {
        return counters.get(SliceResolver.LOG_BYTES_MERGED);
    }

    @PreDestroy
    public void shutdown() throws IOException {
        executor.shutdownNow();
        payloads.close();
    }
}
