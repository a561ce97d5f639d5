/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.connector.lock.LockCatalog.STORAGE;
import static io.hudinative.connector.testing.MinioServer.BUCKET;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.commit.lock.LockProvider;
import io.hudinative.commit.lock.LockProvider.Lease;
import io.hudinative.commit.lock.StorageLock;
import io.hudinative.connector.testing.MinioServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

@Timeout(120)
class TestS3Lock {
    private static MinioServer minio;
    private static LockCatalog catalog;

    @BeforeAll
    static void start() throws Exception {
        minio = new MinioServer();
        catalog = new LockCatalog(minio.catalogProperties());
    }

    @AfterAll
    static void stop() throws IOException {
        if (minio != null) {
            catalog.close();
            minio.close();
        }
    }

    @Test
    void keepsRacingWritersApart() throws Exception {
        LockRace.run(() -> catalog.lock("s3a://lake/race", STORAGE));
        assertThat(minio.client()
                        .listObjectsV2(request -> request.bucket(BUCKET).prefix("race/"))
                        .contents())
                .extracting(S3Object::key)
                .containsExactly("race/.hoodie/.locks/table_lock.json");
    }

    @Test
    void writesHudisFormat() {
        Lease lease = catalog.lock("s3://lake/format", STORAGE).tryAcquire().orElseThrow();
        String held = read("format");
        assertThat(held).matches("\\{\"expired\":false,\"validUntil\":\\d{13},\"owner\":\"[-0-9a-f]{36}\"}");
        lease.release();
        assertThat(read("format")).isEqualTo(held.replace("false", "true"));
    }

    @Test
    void takesOverOnlyWhenTheLeaseHasRunOut() {
        LockProvider lock = catalog.lock("s3://lake/takeover", STORAGE);
        write("takeover", heldBySpark(60_000));
        assertThat(lock.tryAcquire()).isEmpty();
        write("takeover", heldBySpark(-1000));
        assertThat(lock.tryAcquire()).isPresent();
    }

    @Test
    void leavesALostLockToItsNewHolder() {
        Lease lease = catalog.lock("s3://lake/lost", STORAGE).tryAcquire().orElseThrow();
        String spark = heldBySpark(60_000);
        write("lost", spark);
        assertThat(lease.renew()).isFalse();
        lease.release();
        assertThat(read("lost")).isEqualTo(spark);
    }

    @Test
    void recognizesItsOwnWriteWhenTheClientRepeatsIt() throws IOException {
        try (LossyRelay relay = new LossyRelay(minio.endpoint().getPort());
                LockCatalog lossy = new LockCatalog(MinioServer.catalogProperties(relay.endpoint()))) {
            relay.loseNextAnswerToPut();
            LockProvider lock = lossy.lock("s3://lake/repeated", STORAGE);
            assertThat(relay.hasLostIt()).isTrue();
            // The first round creates the file, and the second overwrites it.
            for (int round = 0; round < 2; round++) {
                relay.loseNextAnswerToPut();
                Lease lease = lock.tryAcquire().orElseThrow();
                assertThat(relay.hasLostIt()).isTrue();
                assertThat(lease.renew()).isTrue();
                relay.loseNextAnswerToPut();
                lease.release();
                assertThat(relay.hasLostIt()).isTrue();
                assertThat(read("repeated")).contains("\"expired\":true");
            }
        }
    }

    @Test
    void usesTheSecurityMapping(@TempDir Path folder) throws IOException {
        Map<String, String> properties = new HashMap<>(minio.catalogProperties());
        Path mapping = Files.writeString(folder.resolve("mapping.json"), """
                {"mappings": [
                    {"prefix": "s3://lake/mapped/", "accessKey": "%1$s", "secretKey": "%2$s"},
                    {"accessKey": "%1$s", "secretKey": "wrong"}]}
                """.formatted(
                        properties.get("s3.aws-access-key"), properties.get("s3.aws-secret-key")));
        properties.putAll(Map.of(
                "s3.aws-secret-key",
                "wrong",
                "s3.security-mapping.enabled",
                "true",
                "s3.security-mapping.config-file",
                mapping.toString()));
        try (LockCatalog mapped = new LockCatalog(properties)) {
            assertThat(mapped.lock("s3://lake/mapped", STORAGE).tryAcquire()).isPresent();
            assertTrinoExceptionThrownBy(
                            () -> mapped.lock("s3://lake/unmapped", STORAGE).tryAcquire())
                    .hasErrorCode(HUDI_WRITE_FAILED)
                    .hasMessageContaining("signature");
        }
    }

    private static String heldBySpark(long millisLeft) {
        return "{\"expired\":false,\"validUntil\":%s,\"owner\":\"spark\"}"
                .formatted(System.currentTimeMillis() + millisLeft);
    }

    private static String read(String table) {
        return minio.client()
                .getObjectAsBytes(request -> request.bucket(BUCKET).key(table + "/" + StorageLock.PATH))
                .asUtf8String();
    }

    private static void write(String table, String content) {
        minio.client()
                .putObject(
                        request -> request.bucket(BUCKET).key(table + "/" + StorageLock.PATH),
                        RequestBody.fromString(content));
    }
}
