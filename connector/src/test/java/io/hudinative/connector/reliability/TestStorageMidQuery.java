/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.reliability;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.trino.dispatcher.DispatchManager;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Storage that hangs, refuses or changes while a query runs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
final class TestStorageMidQuery {
    private Path root;
    private FaultyStorage storage;
    private QueryRunner runner;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        root = folder;
        List.of("v9_mor_trips", "v6_mor_trips", "v9_cow_trips")
                .forEach(table -> TestTables.unpack(table, root.resolve("lake").resolve(table)));
        storage = new FaultyStorage(root);
        runner = DistributedQueryRunner.builder(TestLake.session().build())
                .setWorkerCount(0)
                .build();
        runner.installPlugin(storage.plugin());
        runner.createCatalog(
                "hudi", "hudi_native", Map.of("hudi.catalog.type", "directory", "hudi.catalog.warehouse", "local:///"));
    }

    @AfterEach
    void reset() {
        storage.beforeEachRequest(_ -> {});
        runner.execute("CALL system.flush_caches()");
    }

    @AfterAll
    void stop() {
        runner.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "SELECT fare FROM v9_mor_trips; /.hoodie/timeline/2",
                "SELECT fare FROM v9_mor_trips; /metadata/files/",
                "SELECT fare FROM v9_mor_trips WHERE uuid = 'absent'; /metadata/record_index/",
                "SELECT fare FROM v9_mor_trips; chennai/",
                "SELECT * FROM TABLE(system.validate('lake', 'v9_mor_trips')); /metadata/files/",
                "SELECT * FROM TABLE(system.validate('lake', 'v9_mor_trips')); chennai/"
            })
    void cancelInterruptsWhatWaitsOnStorage(String sql, String hanging) {
        AtomicInteger waiting = hangOn(hanging, new CountDownLatch(1));
        CompletableFuture<MaterializedResult> result = CompletableFuture.supplyAsync(
                () -> runner.execute(TestLake.trustingSession().build(), sql), Thread::startVirtualThread);
        assertEventually(() -> assertThat(waiting).hasPositiveValue());
        DispatchManager queries = runner.getCoordinator().getDispatchManager();
        queries.getQueries().forEach(query -> queries.cancelQuery(query.getQueryId()));
        assertThatThrownBy(result::join).hasMessageContaining("canceled");
        assertEventually(() -> {
            assertThat(waiting).hasValue(0);
            assertThat(storage.openStreams()).isZero();
        });
    }

    @Test
    void mergeWaitsOnAThreadOfItsOwn() {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        storage.beforeEachRequest(location -> {
            if (location.contains("sao_paulo/.")) {
                threads.add(Thread.currentThread().getName());
            }
        });
        runner.execute("SELECT count(*) FROM v9_mor_trips");
        assertThat(threads).isNotEmpty().allMatch(name -> name.startsWith("hudi-"));
    }

    @Test
    void joinByKeyUsesTheRecordIndexHoweverLateItsFilterComes() {
        storage.beforeEachRequest(location -> Thread.sleep(location.matches(".*v9_cow_trips/.*parquet") ? 100 : 0));
        QueryTrace join = QueryTrace.of(
                runner,
                TestLake.trustingSession()
                        .setSystemProperty("join_reordering_strategy", "NONE")
                        .setCatalogSessionProperty("hudi", "dynamic_filtering_wait_timeout", "1ms")
                        .build(),
                "SELECT a.fare FROM v9_mor_trips a JOIN (SELECT min(uuid) uuid FROM v9_cow_trips) b ON a.uuid = b.uuid");
        assertThat(join.operations())
                .anyMatch(operation -> operation.path().contains("v9_mor_trips/.hoodie/metadata/record_index/"));
    }

    @Test
    void deniedTableDoesNotHideTheOthers() {
        failOn("v6_mor_trips", new AccessDeniedException("v6_mor_trips"));
        assertThat(runner.execute(
                                "SELECT DISTINCT table_name FROM information_schema.columns WHERE table_schema = 'lake'")
                        .getOnlyColumn())
                .containsExactlyInAnyOrder("v9_mor_trips", "v9_cow_trips");
    }

    @Test
    void passingFaultFailsAListingRatherThanShortenIt() {
        failOn("v6_mor_trips/.hoodie/2", new IOException("Access Denied is only what this proxy says of a time-out"));
        assertThatThrownBy(() -> runner.execute(
                        "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'lake'"))
                .hasMessageContaining("v6_mor_trips");
    }

    private void failOn(String part, IOException failure) {
        storage.beforeEachRequest(location -> {
            if (location.contains(part)) {
                throw failure;
            }
        });
    }

    /** Counts the requests that are waiting. */
    private AtomicInteger hangOn(String part, CountDownLatch release) {
        AtomicInteger waiting = new AtomicInteger();
        storage.beforeEachRequest(location -> {
            if (location.contains(part)) {
                waiting.incrementAndGet();
                try {
                    release.await();
                } finally {
                    waiting.decrementAndGet();
                }
            }
        });
        return waiting;
    }
}
