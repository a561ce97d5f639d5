/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.hudinative.connector.config.BeanNames;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.reader.payload.PayloadClasses;
import io.hudinative.split.request.PlanningMemory;
import io.opentelemetry.context.Context;
import io.trino.spi.catalog.CatalogName;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.weakref.jmx.MBeanExporter;

/** Holds the cache, the thread pools and the counters that all queries of one catalog share on one node. */
public final class NodeServices {
    private static final double PLANNING_SHARE_OF_HEAP = 0.1;
    private static final int IDLE_SECONDS = 30;

    private final SharedCache cache;
    private final HudiConfig config;
    private final String threadPrefix;
    private final List<ExecutorService> executors = new CopyOnWriteArrayList<>();
    private final FairPool planning;
    private final FairPool storage;
    private final FairPool opening;
    private final FairPool merging;
    private final FairPool summarizing;
    private final FairPool writing;
    private final ExecutorService requests;
    private final PlanningMemory planningMemory =
            new PlanningMemory((long) (Runtime.getRuntime().maxMemory() * PLANNING_SHARE_OF_HEAP));
    private final PayloadClasses payloads;
    private final Counters counters = new Counters();

    @Inject
    public NodeServices(HudiConfig config, CatalogName catalog, MBeanExporter exporter) {
        this.config = config;
        this.cache = new SharedCache(cacheBytes(config.getCacheSize(), catalog), used -> {
            String name = used.type().name();
            exporter.exportWithGeneratedName(used, HudiStats.class, BeanNames.of("Cache", catalog, name));
        });
        this.payloads = new PayloadClasses(config.getPayloadJarDirectory());
        this.threadPrefix = "hudi-" + catalog.toString().replace("%", "%%") + "-";
        this.planning = pool("planning", config.getMaxPlanningThreads());
        this.storage = pool("storage", config.getMaxStorageThreads());
        this.opening = pool("open", config.getMaxStorageThreads());
        this.merging = pool("merge", config.getMaxMergeThreads());
        // A summary replaces a scan, which would have the merge threads and about as many of Trino's own.
        this.summarizing = pool("summary", 2 * config.getMaxMergeThreads());
        this.writing = pool("write", 2 * config.getMaxMergeThreads());
        this.requests = Context.taskWrapping(Executors.newThreadPerTaskExecutor(
                Thread.ofVirtual().name("hudi-request").factory()));
        executors.add(requests);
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

    private FairPool pool(String purpose, int size) {
        ExecutorService threads = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                SECONDS,
                new SynchronousQueue<>(),
                daemonThreadsNamed(threadPrefix + purpose + "-%s"));
        executors.add(threads);
        return new FairPool(size, threads);
    }

    /** Returns threads for work that no query waits for. They end while they are idle, and a single one runs tasks in order. */
    public ScheduledExecutorService newBackgroundThreads(String purpose, int count) {
        ScheduledThreadPoolExecutor thread =
                new ScheduledThreadPoolExecutor(count, daemonThreadsNamed(threadPrefix + purpose + "-%s"));
        thread.setKeepAliveTime(IDLE_SECONDS, SECONDS);
        thread.allowCoreThreadTimeOut(true);
        thread.setRemoveOnCancelPolicy(true);
        executors.add(thread);
        return thread;
    }

    public SharedCache cache() {
        return cache;
    }

    public FairPool planning() {
        return planning;
    }

    /** Makes the first page of a lookup, or of a scan that has no large merge to do. Neither waits behind merges. */
    public FairPool opening() {
        return opening;
    }

    public FairPool merging() {
        return merging;
    }

    public FairPool writing() {
        return writing;
    }

    public FairPool summarizing() {
        return summarizing;
    }

    /** Returns the share of the storage threads that one scan's planning or one split may use. */
    public Parallel newParallel(FairPool.Owner owner) {
        return new Parallel(storage.of(owner), config.getStorageParallelism());
    }

    TimeLimit timeLimit(Duration limit) {
        return new TimeLimit(requests, limit);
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

    @PreDestroy
    public void shutdown() throws IOException {
        executors.forEach(ExecutorService::shutdownNow);
        payloads.close();
    }
}
