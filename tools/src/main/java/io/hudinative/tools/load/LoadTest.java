/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.load;

import io.hudinative.tools.benchmark.BenchmarkTable;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import io.hudinative.tools.server.Vitals;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "load-test",
        sortOptions = false,
        description =
                "Has many clients scan, look up and cancel on 32 tables, in a server with a heap of 1 GB. It checks each answer, and then the server's heap and threads. docs/reliability.md has the method.")
public final class LoadTest implements Callable<Integer> {
    private static final int TABLES = 32;
    private static final int FEWEST_ROWS = 10_000;
    private static final int HEAP_MEGABYTES = 1024;
    // The default of hudi.cache.max-size.
    private static final int CACHE_MEGABYTES = HEAP_MEGABYTES * 15 / 100;
    // Trino's own pools and caches grow under load too.
    private static final int SLACK_MEGABYTES = 64;
    private static final Duration QUERY_RETENTION = Duration.ofSeconds(10);
    // A pool ends a thread that has been idle for a minute.
    private static final Duration THREAD_TIMEOUT = Duration.ofSeconds(75);
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);

    @Option(names = "--seconds", paramLabel = "N", description = "How long the load lasts. Default: ${DEFAULT-VALUE}.")
    private int seconds = 300;

    @Option(names = "--clients", paramLabel = "N", description = "Queries at once. Default: ${DEFAULT-VALUE}.")
    private int clients = 32;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "Each table's size. Spark writes it once, as for bin/benchmark. Default: ${DEFAULT-VALUE}.")
    private long rows = 500_000;

    @Option(
            names = "--plugin",
            paramLabel = "ZIP",
            description = "Load this zip, such as an earlier build. Default: build the checkout.")
    private Optional<Path> pluginZip = Optional.empty();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        Programs.exitWith(new LoadTest(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Programs.requireAtLeast("--seconds", seconds, 1);
        Programs.requireAtLeast("--clients", clients, 1);
        Programs.requireAtLeast("--rows", rows, FEWEST_ROWS);
        if (pluginZip.isEmpty()) {
            Project.buildPlugin(Project.TRINO_VERSION);
        }
        BenchmarkTable original = BenchmarkTable.trips(rows);
        original.writeIfAbsent();
        LinkedTables tables = LinkedTables.create(original.folder(), TABLES, BenchmarkTable.LAKE.getParent());
        try (TrinoServer server = start(tables.warehouse())) {
            run(new Load(server, new Questions(original, tables.names()), new Tally()));
        } catch (SQLException e) {
            throw new CommandFailure(e.getMessage(), e);
        }
        return 0;
    }

    private TrinoServer start(Path warehouse) throws IOException, InterruptedException {
        return new ServerLauncher()
                .withPlugin(pluginZip.map(Plugin::zip).orElseGet(Plugin::packaged))
                .withCatalog(Load.CATALOG, PropertiesFile.directoryCatalog(warehouse))
                // The regions of etc/jvm.config are too coarse for so small a heap.
                .withJvmOptions("-Xmx" + HEAP_MEGABYTES + "M", "-XX:G1HeapRegionSize=4M", "-XX:+ExitOnOutOfMemoryError")
                // Trino keeps the plans of finished queries, each with its list of keys.
                .withConfig("query.max-history", "0")
                .withConfig("query.min-expire-age", QUERY_RETENTION.toSeconds() + "s")
                .withConfig("task.info.max-age", "30s")
                .start();
    }

    private void run(Load load) throws IOException, InterruptedException, SQLException {
        Vitals vitals = new Vitals(load.server());
        long threadsAtRest = vitals.connectorThreads();
        load.warmUp();
        load.server().flushCaches(Load.CATALOG);
        awaitQueryExpiry();
        long heapAtRest = vitals.liveHeapMegabytes();

        System.err.printf("Running %d clients for %d s%n", clients, seconds);
        try {
            load.run(clients, Duration.ofSeconds(seconds));
        } finally {
            System.out.println(load.tally().report());
        }
        if (Stream.of(Question.Kind.values()).allMatch(kind -> load.tally().count(kind, Tally.Ending.RIGHT) == 0)) {
            throw new CommandFailure("no query was answered");
        }

        System.err.println("Waiting for idle threads to end");
        long threads = awaitThreads(vitals, threadsAtRest);
        long heapWithCache = vitals.liveHeapMegabytes();
        load.server().flushCaches(Load.CATALOG);
        long heap = vitals.liveHeapMegabytes();

        Gauge.reportAndCheck(
                new Gauge("threads named hudi-*", threadsAtRest, threads, 0),
                new Gauge("live heap, MB", heapAtRest, heapWithCache, SLACK_MEGABYTES + CACHE_MEGABYTES),
                new Gauge("live heap with the cache flushed, MB", heapAtRest, heap, SLACK_MEGABYTES));
    }

    private static long awaitThreads(Vitals vitals, long atRest) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(THREAD_TIMEOUT);
        awaitQueryExpiry();
        long threads = vitals.connectorThreads();
        while (threads > atRest && Instant.now().isBefore(deadline)) {
            Thread.sleep(POLL_INTERVAL);
            threads = vitals.connectorThreads();
        }
        return threads;
    }

    private static void awaitQueryExpiry() throws InterruptedException {
        Thread.sleep(QUERY_RETENTION.plus(POLL_INTERVAL));
    }
}
