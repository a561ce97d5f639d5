/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.hudinative.format.HudiErrorCode.HUDI_LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.encoding.MalformedException;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.SdkServiceException;

final class TestStorageErrors {
    private static final Location TABLE = Location.of("s3://bucket/table");

    @Test
    void denialIsToldByTypeAndNotByText() {
        assertThat(StorageErrors.isDenial(new IOException(
                        "Failed", SdkServiceException.builder().statusCode(403).build())))
                .isTrue();
        assertThat(StorageErrors.isDenial(new AccessDeniedException("file"))).isTrue();
        assertThat(StorageErrors.isDenial(new IOException(
                        "Reset while reading Access Denied/403.parquet",
                        SdkServiceException.builder().statusCode(503).build())))
                .isFalse();
    }

    @Test
    void damagedMetadataTableCostsNoData() {
        MalformedException cause = new MalformedException("it is cut");
        assertThat(StorageErrors.damaged(TABLE, ".hoodie/metadata/files/a.hfile", cause))
                .hasMessageContaining("build the metadata table anew")
                .hasMessageNotContaining("roll");
        assertThat(StorageErrors.damaged(TABLE, "day/a.parquet", cause)).hasMessageContaining("roll the table back");
    }

    @Test
    void schemaNestedTooDeepIsNotCalledDamaged() {
        String schema = "{\"type\": \"array\", \"items\": ".repeat(5000) + "\"int\"" + "}".repeat(5000);
        assertThat(StorageErrors.damaged(TABLE, "a.commit", catchThrowable(() -> AvroSchemas.parse(schema))))
                .matches(HUDI_LIMIT_EXCEEDED::matches)
                .hasMessageNotContaining("damaged");
    }
}
