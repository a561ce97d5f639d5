/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.math.Quantiles;
import io.hudinative.format.Parallel;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.WithheldCommit;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.writer.Column;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** The main class of bin/planning-benchmark: the time and memory that it takes to prune many files on one column. */
public final class PlanningBenchmark {
    // This matches the connector's default.
    private static final int STORAGE_PARALLELISM = 16;
    private static final Executor THREADS = Executors.newCachedThreadPool();
    // The default under the heap of etc/jvm.config.
    private static final long CACHE_BYTES = 614L << 20;
    private static final int WARM_ROUNDS = 101;
    private static final int OTHER_ROUNDS = 3;
    private static final int UNCOMPACTED_COMMITS = 600;

    private final Path table;
    private final int files;
    private final Random random = new Random(1);

    private PlanningBenchmark(Path table, int files) {
        this.table = table;
        this.files = files;
    }

    /** @param arguments the folder that keeps the tables */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        List<PlanningBenchmark> benchmarks = List.of(
                prepare(folder, 100_000, 0),
                prepare(folder, 1_000_000, 0),
                prepare(folder, 100_000, UNCOMPACTED_COMMITS));
        benchmarks.getFirst().measure();
        System.out.println(
                "| Table | Cold, ms | Warm, ms | After a commit, ms | Heap, MB |\n|---|---:|---:|---:|---:|");
        for (PlanningBenchmark benchmark : benchmarks) {
            System.out.println(benchmark.measure());
        }
        // Hudi leaves threads behind that would keep the JVM alive.
        System.exit(0);
    }

    private static PlanningBenchmark prepare(Path folder, int files, int commits) throws IOException {
        Path table = folder.resolve("files_%d_commits_%d".formatted(files, commits + 2));
        if (!Files.exists(table)) {
            Path staged = Files.createTempDirectory(Files.createDirectories(folder), "staged");
            GeneratedTable.write(staged, files);
            GeneratedTable.repeatNewestCommit(staged, commits);
            Files.move(staged, table);
        }
        return new PlanningBenchmark(table, files);
    }

    private String measure() throws IOException {
        List<Double> cold = new ArrayList<>();
        List<Double> afterCommit = new ArrayList<>();
        long heapBefore = usedHeap();
        TableAccess serial = TestTables.access(table, CACHE_BYTES);
        TableAccess access = new TableAccess(
                serial.storage(),
                serial.caches(),
                new Parallel(THREADS, STORAGE_PARALLELISM),
                serial.counters(),
                serial.maxFooterSize());
        for (int round = 0; round < OTHER_ROUNDS; round++) {
            access.caches().clear();
            WithheldCommit commit = WithheldCommit.newestOf(table);
            try {
                cold.add(plan(access));
            } finally {
                commit.complete();
            }
            afterCommit.add(plan(access));
        }
        List<Double> warm =
                Stream.generate(() -> plan(access)).limit(WARM_ROUNDS).toList();
        long heap = usedHeapWith(access) - heapBefore;
        return String.format(
                Locale.ROOT,
                "| %s | %.0f | %.1f | %.1f | %d |",
                table.getFileName(),
                Quantiles.median().compute(cold),
                Quantiles.median().compute(warm),
                Quantiles.median().compute(afterCommit),
                heap >> 20);
    }

    /** Returns the milliseconds from taking the snapshot to having every slice that may hold one value. */
    private double plan(TableAccess access) {
        int file = random.nextInt(files);
        long start = System.nanoTime();
        Snapshot snapshot = TestTables.latest(access);
        ScanPlanner planner = ScanPlanner.start(
                snapshot,
                ScanRequest.of(
                        TupleDomain.withColumnDomains(Map.of(
                                snapshot.definition().column(Column.TS.fieldName()),
                                Domain.singleValue(BIGINT, file * GeneratedTable.VALUES_PER_FILE))),
                        ScanRequest.Settings.of(EnumSet.of(Index.FILES_INDEX, Index.COLUMN_STATS))),
                // The generated table has no data files, so planning must not open any.
                PlanningTools.metadataOnly(snapshot, new PlanningMemory(Long.MAX_VALUE).lease()));
        List<String> partitions = new ArrayList<>();
        while (planner.hasNext()) {
            planner.next().forEach(slice -> partitions.add(slice.slice().partition()));
        }
        double millis = (System.nanoTime() - start) / 1e6;
        // The repeated commits name files without statistics, in the one partition that Hudi wrote.
        partitions.removeIf(partition -> partition.startsWith("-"));
        checkState(
                partitions.equals(List.of(Integer.toString(file / GeneratedTable.FILES_PER_PARTITION))),
                "Planned %s for file %s",
                partitions,
                file);
        return millis;
    }

    private static long usedHeapWith(TableAccess access) {
        try {
            return usedHeap();
        } finally {
            Reference.reachabilityFence(access);
        }
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
