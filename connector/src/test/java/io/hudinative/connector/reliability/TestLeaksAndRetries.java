/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.reliability;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.trino.testing.assertions.Assert.assertEventually;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.units.Duration;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.trino.Session;
import io.trino.plugin.exchange.filesystem.FileSystemExchangePlugin;
import io.trino.server.BasicQueryInfo;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;
import io.trino.testing.QueryRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** With the property reliability.long, it runs ten times the queries. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
final class TestLeaksAndRetries {
    private static final int SCALE = Boolean.getBoolean("reliability.long") ? 10 : 1;
    private static final List<String> TABLES =
            List.of("v9_mor_trips", "v6_mor_trips", "v9_mor_many_pages", "v8_mor_no_metadata", "v9_mor_partial_merge");
    private static final String CATALOG = "faulty";

    private FaultyStorage storage;
    private QueryRunner runner;

    @BeforeAll
    void start(@TempDir Path root) throws Exception {
        TABLES.forEach(table -> TestTables.unpack(table, root.resolve("lake").resolve(table)));
        storage = new FaultyStorage(root);
        runner = DistributedQueryRunner.builder(session().build())
                .setWorkerCount(0)
                .addExtraProperty("retry-initial-delay", "1ms")
                .addExtraProperty("retry-max-delay", "10ms")
                .build();
        runner.installPlugin(new FileSystemExchangePlugin());
        runner.loadExchangeManager(
                "filesystem",
                Map.of(
                        "exchange.base-directories",
                        Files.createDirectory(root.resolve(".exchange")).toString()));
        runner.installPlugin(storage.plugin());
        runner.createCatalog(
                CATALOG,
                "hudi_native",
                Map.of(
                        "hudi.catalog.type",
                        "directory",
                        "hudi.catalog.warehouse",
                        "local:///",
                        "hudi.max-split-size",
                        "64kB"));
    }

    @AfterAll
    void stop() {
        runner.close();
    }

    @AfterEach
    void comesToRest() {
        storage.fail(0, _ -> true);
        storage.delayReads(0);
        TestingTrinoServer server = runner.getCoordinator();
        assertEventually(() -> {
            assertThat(storage.openStreams()).isZero();
            assertThat(server.getLocalMemoryManager().getMemoryPool().getReservedBytes())
                    .isZero();
            assertThat(Maps.filterValues(
                                    Thread.getAllStackTraces(),
                                    stack -> Stream.of(stack)
                                            .anyMatch(frame ->
                                                    frame.getClassName().startsWith("io.hudinative")))
                            .keySet())
                    .containsExactly(Thread.currentThread());
        });
        if (SCALE > 1) {
            // Idle threads end after a minute.
            assertEventually(
                    new Duration(90, SECONDS),
                    () -> assertThat(Thread.getAllStackTraces().keySet())
                            .noneMatch(thread -> thread.getName().startsWith("hudi-" + CATALOG)));
        }
    }

    @Test
    void limitsLeaveNothingBehind() {
        for (int query = 0; query < 50 * SCALE; query++) {
            assertThat(runner.execute(
                            uncached(query % 2 == 0),
                            "SELECT * FROM %s LIMIT 1".formatted(TABLES.get(query % TABLES.size()))))
                    .hasSize(1);
        }
    }

    @Test
    void cancelsLeaveNothingBehind() {
        storage.delayReads(100);
        try (ExecutorService client = Executors.newSingleThreadExecutor()) {
            Random random = new Random(1);
            for (int query = 0; query < 10 * SCALE; query++) {
                // The second half of the union never ends, so that each query is still there to cancel.
                String sql =
                        "SELECT checksum(_hoodie_record_key) FROM %s UNION ALL SELECT checksum(sequential_number) FROM TABLE(sequence(0, 1000000000000, 1))"
                                .formatted(TABLES.get(query % TABLES.size()));
                runner.execute("CALL system.flush_caches()");
                Future<MaterializedResult> result = client.submit(() -> runner.execute(sql));
                assertEventually(() -> assertThat(storage.openStreams()).isPositive());
                Uninterruptibles.sleepUninterruptibly(java.time.Duration.ofMillis(random.nextInt(1500)));
                runner.getCoordinator().getDispatchManager().getQueries().stream()
                        .filter(info -> !info.getState().isDone())
                        .map(BasicQueryInfo::getQueryId)
                        .forEach(runner.getCoordinator().getDispatchManager()::cancelQuery);
                assertThatThrownBy(result::get).hasMessageContaining("canceled");
            }
        }
    }

    @Test
    void storageErrorsFailAQueryOrLeaveItRight() {
        int failed = 0;
        int rounds = 20 * SCALE;
        for (int query = 0; query < rounds; query++) {
            String table = TABLES.get(query % TABLES.size());
            String sql = query % 3 == 0
                    ? "SELECT * FROM %1$s WHERE _hoodie_record_key IN (SELECT max(_hoodie_record_key) FROM %1$s)"
                            .formatted(table)
                    : "SELECT * FROM " + table;
            MaterializedResult right = runner.execute(sql);
            runner.execute("CALL system.flush_caches()");
            storage.fail(query % 2 == 0 ? 0.02 : 0.002, _ -> true);
            try {
                assertSameRows(runner.execute(sql), right);
            } catch (QueryFailedException e) {
                assertTrinoExceptionThrownBy(() -> {
                            throw e;
                        })
                        .hasErrorCode(HUDI_FILESYSTEM_ERROR)
                        .hasMessageContaining(table);
                failed++;
            }
            // With whatever that query left in the cache.
            storage.fail(0, _ -> true);
            assertSameRows(runner.execute(sql), right);
        }
        System.out.println("%s of %s queries failed".formatted(failed, rounds));
        assertThat(failed).isBetween(1, rounds - 1);
    }

    @Test
    void tasksAreRetried() {
        Session retrying = Session.builder(uncached(true))
                .setSystemProperty("retry_policy", "TASK")
                .setSystemProperty("task_retry_attempts_per_task", "100")
                .build();
        int before = storage.failures();
        for (int query = 0; query < TABLES.size() * SCALE; query++) {
            String sql = "SELECT * FROM " + TABLES.get(query % TABLES.size());
            MaterializedResult right = runner.execute(sql);
            int limit = storage.failures() + 2;
            storage.fail(
                    0.5,
                    location -> storage.failures() < limit
                            && location.matches("(?!.*/\\.hoodie).*(\\.parquet|\\.log\\..*)"));
            assertSameRows(runner.execute(retrying, sql), right);
            storage.fail(0, _ -> true);
        }
        System.out.println("%s storage errors were retried".formatted(storage.failures() - before));
        assertThat(storage.failures()).isGreaterThan(before);
    }

    private static void assertSameRows(MaterializedResult actual, MaterializedResult expected) {
        assertThat(HashMultiset.create(actual)).isNotEmpty().isEqualTo(HashMultiset.create(expected));
    }

    private static Session uncached(boolean uncached) {
        return session()
                .setCatalogSessionProperty(CATALOG, "merge_cache_enabled", String.valueOf(!uncached))
                .build();
    }

    private static Session.SessionBuilder session() {
        return TestLake.session().setCatalog(CATALOG);
    }
}
