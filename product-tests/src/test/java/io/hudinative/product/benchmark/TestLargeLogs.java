/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.benchmark.BenchmarkTable;
import io.hudinative.tools.benchmark.Scan;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import io.trino.jdbc.TrinoResultSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One slice with a gigabyte of logs, which Spark writes once, beside the benchmark's tables. */
@Tag("slow")
final class TestLargeLogs {
    private static final int QUERIES = 8;
    private static final long QUERY_LIMIT_BYTES = 512 << 20;

    @Test
    void eightQueriesMergeItAtOnceInLessHeapThanItsSize() throws Exception {
        BenchmarkTable table = BenchmarkTable.variant(
                1_800_000, "large_logs", "partitions=1", "updated=100", "max_file_bytes=1000000000");
        table.writeIfAbsent();
        try (Stream<Path> files = Files.list(table.folder().resolve("city=city_00"))) {
            List<Path> logs = files.filter(file -> file.getFileName().toString().matches(".*\\.log\\.\\d+_[\\d-]+"))
                    .toList();
            assertThat(logs.stream()
                            .map(log -> log.getFileName().toString().replaceFirst("_.*", ""))
                            .distinct())
                    .hasSize(1);
            assertThat(logs.stream().mapToLong(log -> log.toFile().length()).sum())
                    .isGreaterThan(1_000_000_000);
        }
        Rows expected = table.recordedBySpark("aggregate");
        try (TrinoServer server = new ServerLauncher()
                        .withPlugin(Plugin.packaged())
                        .withJvmOptions("-Xmx2G")
                        .withConfig("query.max-memory-per-node", QUERY_LIMIT_BYTES + "B")
                        .withCatalog("hudi", PropertiesFile.directoryCatalog(BenchmarkTable.LAKE))
                        .start();
                ExecutorService clients = Executors.newFixedThreadPool(QUERIES)) {
            Callable<Long> query = () -> peakBytes(server, Scan.NARROW.on(table.sqlName()), expected);
            long start = System.nanoTime();
            for (Future<Long> peak : clients.invokeAll(Collections.nCopies(QUERIES, query))) {
                System.out.printf(
                        "Peak of %s MB, after %s s%n",
                        peak.get() >> 20, NANOSECONDS.toSeconds(System.nanoTime() - start));
                assertThat(peak.get()).isBetween(16L << 20, QUERY_LIMIT_BYTES);
            }
            assertThat(server.query("hudi", Scan.NARROW.on(table.sqlName())).matches(expected))
                    .isTrue();
        }
    }

    /** Measures a query's peak memory with the merge cache off, so that each query does all of the work. */
    private static long peakBytes(TrinoServer server, String sql, Rows expected) throws SQLException {
        try (Connection connection = server.connect("hudi");
                Statement statement = connection.createStatement()) {
            statement.execute("SET SESSION hudi.merge_cache_enabled = false");
            ResultSet result = statement.executeQuery(sql);
            assertThat(Rows.of(result).matches(expected)).isTrue();
            return result.unwrap(TrinoResultSet.class).getStats().getPeakMemoryBytes();
        }
    }
}
