/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.UnpackedTables;
import io.trino.filesystem.Location;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.ZonedDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestHiddenColumns {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({"v9_mor_event_time, .parquet", "v9_mor_bucket_log_only, .log."})
    void describeTheSlicesFirstFile(String table, String kind) throws IOException {
        MaterializedResult files = lake.query(
                "SELECT DISTINCT \"$path\", \"$file_size\", \"$file_modified_time\", \"$partition\", region FROM "
                        + lake.table(table));

        assertThat(files).hasSameSizeAs(UnpackedTables.slices(UnpackedTables.latest(table)));
        for (MaterializedRow row : files) {
            Path file =
                    lake.root().resolve(Location.of((String) row.getField(0)).path());
            FileTime modified = Files.getLastModifiedTime(file);
            assertThat(file.getFileName().toString()).contains(kind);
            assertThat(file).hasSize((long) row.getField(1));
            assertThat(((ZonedDateTime) row.getField(2)).toInstant().toEpochMilli())
                    .isEqualTo(modified.toMillis());
            assertThat(row.getField(3)).isEqualTo("region=" + row.getField(4));
        }
    }

    @Test
    void canBeFilteredOn() {
        String table = lake.table("v9_mor_event_time");

        assertThat(lake.query(
                        "SELECT id FROM " + table + " WHERE \"$partition\" = 'region=west' AND \"$file_size\" > 0"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(lake.query("SELECT id FROM " + table + " WHERE region = 'west'"));
    }

    @Test
    void partitionOfAnUnpartitionedTableIsEmpty() {
        assertThat(lake.query("SELECT DISTINCT \"$partition\" FROM " + lake.table("v9_mor_many_pages"))
                        .getOnlyValue())
                .isEqualTo("");
    }
}
