/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.connector.lock.LockCatalog.FILE;
import static io.hudinative.connector.lock.LockCatalog.STORAGE;
import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.commit.lock.LockProvider.Lease;
import io.hudinative.connector.testing.MinioServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class TestSharedLocks {
    private static final String FOLDER = "hoodie.write.lock.filesystem.path";
    private static final String ZOOKEEPER = "org.apache.hudi.client.transaction.lock.ZookeeperBasedLockProvider";
    private static final String METASTORE = "org.apache.hudi.hive.transaction.lock.HiveMetastoreBasedLockProvider";

    @TempDir
    static Path root;

    @AutoClose
    static LockCatalog catalog;

    @BeforeAll
    static void start() {
        catalog = new LockCatalog(Map.of("fs.local.enabled", "true", "local.location", root.toString()));
    }

    @Test
    void fileLockKeepsRacingWritersApart() throws Exception {
        LockRace.run(() -> catalog.lock("local:///race", " " + FILE + " "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s/flink/.hoodie/.aux", " file:%s/flink/.hoodie/.aux/ ", "file://%s/flink/.hoodie/.aux"})
    void fileLockObeysItsFolder(String folder) {
        Lease lease = catalog.lock("local:///flink", FILE, Map.of(FOLDER, folder.formatted(root)))
                .tryAcquire()
                .orElseThrow();
        assertThat(root.resolve("flink/.hoodie/.aux/lock")).exists();
        lease.release();
    }

    @ParameterizedTest
    @CsvSource({"hdfs://names:8020/t/.hoodie/.aux", "hdfs:///t/.hoodie/.aux", "/t/.hoodie/.aux"})
    void fileLockFindsItsFolderOnHdfs(String folder) {
        assertThat(catalog.lock("hdfs://names:8020/t", FILE, Map.of(FOLDER, folder))
                        .describe())
                .endsWith("hdfs://names:8020/t/.hoodie/.aux/lock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s/t2", "%s/t/../u", "/t/.hoodie", "s3://lake%s/t", "locks"})
    void refusesAFolderOutsideTheTable(String folder) {
        assertRefused(
                () -> catalog.lock("local:///t", FILE, Map.of(FOLDER, folder.formatted(root))),
                FOLDER,
                "a folder of the table");
    }

    @Test
    void refusesALockThatDoesNotSuitTheStore() {
        assertRefused(() -> catalog.lock("s3://lake/t", FILE), "object store", STORAGE);
        assertRefused(() -> catalog.lock("local:///t", STORAGE), "only on S3, GCS and Azure", FILE);
        assertRefused(() -> catalog.lock("s3a://lake/t", STORAGE), "Trino's own file system for s3a://");
    }

    @Test
    void refusesOtherLocksByName() {
        String dynamo = "org.apache.hudi.aws.transaction.lock.DynamoDBBasedLockProvider";
        assertRefused(() -> catalog.lock("s3://lake/t", dynamo), dynamo, STORAGE);
    }

    @Test
    void namesAMissingOrInvalidOption() {
        String base = "hoodie.write.lock.zookeeper.base_path";
        String url = "hoodie.write.lock.zookeeper.url";
        String timeout = "hoodie.write.lock.zookeeper.session_timeout_ms";
        assertRefused(() -> catalog.lock("local:///t", ZOOKEEPER, Map.of(base, " ")), "needs the option " + base);
        assertRefused(
                () -> catalog.lock("local:///t", ZOOKEEPER, Map.of(base, "/hudi", "hoodie.table.name", "t")),
                "needs the option " + url);
        assertRefused(
                () -> catalog.lock("local:///t", ZOOKEEPER, Map.of(base, "hudi", "hoodie.table.name", "t")),
                base + "=hudi");
        assertRefused(
                () -> catalog.lock(
                        "local:///t",
                        ZOOKEEPER,
                        Map.of(base, "/hudi", "hoodie.table.name", "t", url, "127.0.0.1", timeout, "1s")),
                timeout + "=1s");
    }

    @Test
    void metastoreLockNeedsTheCatalogsMetastore() throws IOException {
        assertRefused(() -> catalog.lock("local:///t", METASTORE), "no Thrift metastore");
        try (ServerSocket unused = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            String uri = "thrift://127.0.0.1:" + unused.getLocalPort();
            String option = "hoodie.write.lock.hivemetastore.";
            try (LockCatalog thrift = new LockCatalog(Map.of("hive.metastore.uri", uri))) {
                Function<String, LockProvider> at = uris -> thrift.lock(
                        "local:///t",
                        METASTORE,
                        Map.of(option + "database", "d ", option + "table", " t", option + "uris", uris));
                assertThat(at.apply(" " + uri + "/").describe()).endsWith("d.t");
                assertRefused(() -> at.apply("thrift://other.invalid:9083"), option + "uris", uri);
                assertRefused(
                        () -> thrift.lock("local:///t", METASTORE, Map.of(option + "database", "d")), option + "table");
            }
        }
    }

    /** The store gives the same answer to every write. Its requests also show that the catalog's settings reach them. */
    @ParameterizedTest
    @CsvSource({"200, ignores the condition", "501, does not implement conditional writes"})
    void refusesAStoreWithoutConditionalWrites(int status, String cause) throws IOException {
        List<String> encryptions = new CopyOnWriteArrayList<>();
        HttpServer store =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
                    try (exchange) {
                        exchange.getRequestBody().readAllBytes();
                        boolean put = exchange.getRequestMethod().equals("PUT");
                        if (put) {
                            encryptions.add(exchange.getRequestHeaders()
                                    .getFirst("x-amz-server-side-encryption-aws-kms-key-id"));
                        }
                        exchange.getResponseHeaders().set("ETag", "\"1\"");
                        exchange.getResponseHeaders().set("x-amz-server-side-encryption", "aws:kms");
                        exchange.sendResponseHeaders(put ? status : 403, -1);
                    }
                });
        store.start();
        Map<String, String> properties = new HashMap<>(MinioServer.catalogProperties(
                URI.create("http://127.0.0.1:" + store.getAddress().getPort())));
        properties.putAll(Map.of("s3.sse.type", "KMS", "s3.sse.kms-key-id", "lake-key"));
        try (LockCatalog careless = new LockCatalog(properties)) {
            assertRefused(() -> careless.lock("s3://lake/t", STORAGE), cause);
            assertThat(encryptions).containsOnly("lake-key");
        } finally {
            store.stop(0);
        }
    }

    /** No test starts these two stores, so this one notices when a release of Trino renames a field that we read. */
    @ParameterizedTest
    @CsvSource({
        "io.trino.filesystem.gcs.GcsOutputFile, storage, com.google.cloud.storage.Storage",
        "io.trino.filesystem.azure.AzureOutputFile, blobClient, com.azure.storage.blob.BlobClient",
    })
    void findsTheClientsOfGcsAndAzure(Class<?> file, String field, Class<?> client) throws NoSuchFieldException {
        assertThat(file.getDeclaredField(field).getType()).isEqualTo(client);
    }

    private static void assertRefused(ThrowingCallable call, String... parts) {
        assertTrinoExceptionThrownBy(call).hasErrorCode(HUDI_UNSAFE_WRITE).hasMessageContainingAll(parts);
    }
}
