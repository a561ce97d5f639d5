/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.airlift.slice.Slices.utf8Slice;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.metadata.testing.UnpackedTables;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestCommitMetadata {
    @Test
    void keepsExtraMetadataAndHoldsEachSchemaOnce() {
        CommitMetadata commit = CommitMetadataParser.parse(utf8Slice("""
                {"extraMetadata": {"schema": "avro", "latest_schema": "internal", "checkpoint": "orders,0:17"}}
                """));
        assertThat(commit.extraMetadata()).isEqualTo(Map.of("checkpoint", "orders,0:17"));
        assertThat(commit.schema()).contains("avro");
        assertThat(commit.internalSchema()).contains("internal");
    }

    @Test
    void keepsTheValuesThatSparkWrote() {
        assertThat(UnpackedTables.latest("v6_cow_updated_key_record_index").commits())
                .extracting(commit -> commit.metadata().extraMetadata().get("_hoodie.spark.sql.writes.prepped"))
                .contains("true");
    }
}
