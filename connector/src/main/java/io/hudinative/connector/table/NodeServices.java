/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.airlift.units.DataSize;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.reader.payload.PayloadClasses;
import io.hudinative.split.request.PlanningMemory;
import io.opentelemetry.context.Context;
import io.trino.spi.catalog.CatalogName;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.weakref.jmx.MBeanExporter;

/** Holds the cache, the thread pools and the counters that all queries of one catalog share on one node. */
public final class NodeServices {
    private static final double PLANNING_SHARE_OF_HEAP = 0.1;
    private static final int IDLE_SECONDS = 30;

    private final SharedCache cache;
    private final HudiConfig config;
    private final ExecutorService planning;
    private final ExecutorService storage;
    private final ExecutorService merging;
    private final ExecutorService checking;
    private final PlanningMemory planningMemory =
            new PlanningMemory((long) (Runtime.getRuntime().maxMemory() * PLANNING_SHARE_OF_HEAP));
    private final PayloadClasses payloads;
    private final Counters counters = new Counters();
    private long flushedAt;

    @Inject
    public NodeServices(HudiConfig config, CatalogName catalog, MBeanExporter exporter) {
        this.config = config;
        this.cache = new SharedCache(cacheBytes(config.getCacheSize(), catalog), used -> {
            String name = used.type().name();
            exporter.exportWithGeneratedName(
                    used, HudiStats.class, ImmutableMap.of("type", "Cache", "name", catalog.toString(), "cache", name));
        });
        this.payloads = new PayloadClasses(config.getPayloadJarDirectory());
        this.planning = pool(catalog, "planning", config.getMaxPlanningThreads());
        this.storage = pool(catalog, "storage", config.getMaxStorageThreads());
        this.merging = pool(catalog, "merge", config.getMaxMergeThreads());
        this.checking = pool(catalog, "check", 1);
    }

    /**
     * Returns the cache's size. A size beyond the heap is replaced with the default and a warning, because an error
     * here would stop a server that may have many other catalogs.
     */
    private static long cacheBytes(DataSize configured, CatalogName catalog) {
        long heap = Runtime.getRuntime().maxMemory();
        if (configured.toBytes() < heap) {
            return configured.toBytes();
        }
        DataSize usual = new HudiConfig().getCacheSize();
        Logger.get(NodeServices.class)
                .warn(
                        "hudi.cache.max-size of catalog %s is %s, but the whole heap is only %s, so %s is used. Set it to less than memory.heap-headroom-per-node, or raise -Xmx",
                        catalog, configured, DataSize.succinctBytes(heap), usual.succinct());
        return usual.toBytes();
    }

    /** Returns a pool that runs tasks in the order in which they came, and has no thread while it is idle. */
    private static ExecutorService pool(CatalogName catalog, String purpose, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                SECONDS,
                new LinkedBlockingQueue<>(),
                daemonThreadsNamed("hudi-" + catalog.toString().replace("%", "%%") + "-" + purpose + "-%s"));
        pool.allowCoreThreadTimeOut(true);
        return Context.taskWrapping(pool);
    }

    public SharedCache cache() {
        return cache;
    }

    public Executor planningExecutor() {
        return planning;
    }

    public Executor mergeExecutor() {
        return merging;
    }

    public Executor checkExecutor() {
        return checking;
    }

    /** Returns one split's share of the merge threads. */
    public Parallel newMergeParallel() {
        return new Parallel(merging, config.getMaxMergeThreads()).onCores();
    }

    /** Returns the share of the storage threads that one scan's planning or one split may use. */
    public Parallel newParallel() {
        return new Parallel(storage, config.getStorageParallelism());
    }

    public PlanningMemory planningMemory() {
        return planningMemory;
    }

    public PayloadClasses payloads() {
        return payloads;
    }

    public Counters counters() {
        return counters;
    }

    /** Returns the time of the last flush. Table handles carry it to the workers, which then flush too. */
    public synchronized long flushedAt() {
        return flushedAt;
    }

    /** Implements {@code system.flush_caches}. It serves benchmarks, and users who have repaired a file in place. */
    public synchronized void flushCaches() {
        flushUpTo(Math.max(System.currentTimeMillis(), flushedAt + 1));
    }

    /**
     * Empties the cache, unless that was done for this flush already. The lock makes a query's other splits wait, as
     * they would otherwise read entries that are about to go.
     */
    public synchronized void flushUpTo(long time) {
        if (flushedAt < time) {
            cache.clear();
            flushedAt = time;
        }
    }

    @PreDestroy
    public void shutdown() throws IOException {
        List.of(planning, storage, merging, checking).forEach(ExecutorService::shutdownNow);
        payloads.close();
    }
}
