/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import org.junit.jupiter.api.Test;

final class TestHudiMetadata {
    private final TestLake lake = TestLake.shared();

    @Test
    void metaColumnsComeFirstAndPartitionColumnsLast() {
        assertThat(lake.query("SELECT * FROM " + lake.table("v9_mor_event_time"))
                        .getColumnNames())
                .containsExactly(
                        "_hoodie_commit_time",
                        "_hoodie_commit_seqno",
                        "_hoodie_record_key",
                        "_hoodie_partition_path",
                        "_hoodie_file_name",
                        "id",
                        "name",
                        "price",
                        "qty",
                        "ts",
                        "_hoodie_is_deleted",
                        "region");
    }
}
