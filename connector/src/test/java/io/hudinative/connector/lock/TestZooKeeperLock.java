/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.commit.lock.LockProvider;
import io.hudinative.commit.lock.LockProvider.Lease;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rival is Curator's mutex, which is what Hudi's providers take. */
@Timeout(120)
class TestZooKeeperLock {
    private static final String PROVIDER = "org.apache.hudi.client.transaction.lock.ZookeeperBasedLockProvider";
    private static final String IMPLICIT =
            "org.apache.hudi.client.transaction.lock.ZookeeperBasedImplicitBasePathLockProvider";
    private static final String OPTION = "hoodie.write.lock.zookeeper.";

    private static TestingServer server;
    private static CuratorFramework curator;
    private static LockCatalog catalog;

    @BeforeAll
    static void start() throws Exception {
        server = startServer();
        curator = CuratorFrameworkFactory.newClient(server.getConnectString(), new RetryOneTime(100));
        curator.start();
        catalog = new LockCatalog(Map.of());
    }

    @AfterAll
    static void stop() throws IOException {
        catalog.close();
        curator.close();
        server.close();
    }

    private static TestingServer startServer() throws Exception {
        System.setProperty("zookeeper.admin.enableServer", "false");
        return new TestingServer(
                new InstanceSpec(
                        null, -1, -1, -1, true, -1, 200, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
                true);
    }

    @Test
    void keepsRacingWritersApart() throws Exception {
        LockRace.run(() -> lock(server, "race", Map.of()));
    }

    @Test
    void takesTurnsWithCurator() throws Exception {
        LockProvider lock = lock(server, "turns", Map.of());
        InterProcessMutex spark = new InterProcessMutex(curator, "/hudi/locks/turns");
        spark.acquire();
        assertThat(lock.tryAcquire()).isEmpty();
        assertThat(spark.getParticipantNodes()).hasSize(1);
        spark.release();

        Lease lease = lock.tryAcquire().orElseThrow();
        assertThat(spark.acquire(50, MILLISECONDS)).isFalse();
        CompletableFuture.runAsync(lease::release).join();
        assertThat(spark.acquire(0, MILLISECONDS)).isTrue();
    }

    @Test
    void releasesOnAnInterruptedThread() {
        LockProvider lock = lock(server, "interrupted", Map.of());
        Lease lease = lock.tryAcquire().orElseThrow();
        Thread.currentThread().interrupt();
        lease.release();
        assertThat(Thread.interrupted()).isTrue();
        lock.tryAcquire().orElseThrow().release();
    }

    @Test
    void noticesThatItsNodeIsGone() throws Exception {
        Lease lease = lock(server, "lost", Map.of()).tryAcquire().orElseThrow();
        curator.delete().deletingChildrenIfNeeded().forPath("/hudi/locks/lost");
        assertThat(lease.renew()).isFalse();
        lease.release();
    }

    @Test
    void keepsTheLockOverARestartOfTheServer() throws Exception {
        try (TestingServer own = startServer()) {
            Lease lease = lock(own, "restart", Map.of()).tryAcquire().orElseThrow();
            own.restart();
            assertThat(lease.renew()).isTrue();
            lease.release();
        }
    }

    @Test
    void losesTheLockWhenItsSessionExpires() throws Exception {
        try (TestingServer own = startServer()) {
            LossyRelay relay = new LossyRelay(own.getPort());
            Lease lease = catalog.lock(
                            "local:///t",
                            PROVIDER,
                            Map.of(
                                    OPTION + "url",
                                    relay.endpoint().getAuthority(),
                                    OPTION + "base_path",
                                    "/hudi/locks",
                                    OPTION + "lock_key",
                                    "expiry",
                                    OPTION + "session_timeout_ms",
                                    "1000"))
                    .tryAcquire()
                    .orElseThrow();
            relay.close();
            own.restart();
            LockProvider other = lock(own, "expiry", Map.of());
            Optional<Lease> takeover = other.tryAcquire();
            while (takeover.isEmpty()) {
                takeover = other.tryAcquire();
            }
            assertThat(lease.renew()).isFalse();
            lease.release();
            assertThat(takeover.get().renew()).isTrue();
            takeover.get().release();
        }
    }

    @Test
    void namesAServerThatIsDown() throws Exception {
        try (TestingServer own = startServer()) {
            own.stop();
            assertTrinoExceptionThrownBy(() -> lock(own, "down", Map.of(OPTION + "connection_timeout_ms", "200"))
                            .tryAcquire())
                    .hasErrorCode(HUDI_WRITE_FAILED)
                    .hasMessageContainingAll(own.getConnectString(), "no connection within 200 ms");
        }
    }

    @Test
    void defaultsTheKeyToTheTablesName() {
        assertThat(catalog.lock(
                                "local:///t",
                                PROVIDER,
                                Map.of(
                                        OPTION + "url",
                                        server.getConnectString(),
                                        OPTION + "base_path",
                                        "/hudi",
                                        "hoodie.table.name",
                                        "trips"))
                        .describe())
                .contains("/hudi/trips");
    }

    /** The nodes are those that Hudi 1.2.0 derives from each spelling. */
    @ParameterizedTest
    @CsvSource({
        "s3a://lake/trips, s3a://lake/trips, 52B6F91537859B95",
        "s3://lake/trips, s3://lake/trips/, ABACFC14EFEF7546",
        "hdfs://names:8020/trips, /trips, 9483BF6F43A7F949",
        "file:///data/trips, file:/data/trips, 7DF10BC2B24151B3",
    })
    void derivesTheNodeAsHudiDoes(String table, String spelling, String hash) throws Exception {
        LockProvider lock = catalog.lock(table, IMPLICIT, Map.of(OPTION + "url", server.getConnectString()));
        InterProcessMutex spark = new InterProcessMutex(curator, "/tmp/" + hash + "/lock_key");
        spark.acquire();
        assertThat(lock.tryAcquire()).as(spelling).isEmpty();
        spark.release();
        Lease lease = lock.tryAcquire().orElseThrow();
        assertThat(lease.renew()).isTrue();
        lease.release();
    }

    private static LockProvider lock(TestingServer target, String key, Map<String, String> more) {
        Map<String, String> options = new HashMap<>(more);
        options.putAll(Map.of(
                OPTION + "url",
                " " + target.getConnectString() + " ",
                OPTION + "base_path",
                " /hudi/locks ",
                OPTION + "lock_key",
                key + " "));
        return catalog.lock("local:///t", PROVIDER, options);
    }
}
