/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.time.InstantTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestFileName {
    @ParameterizedTest
    @CsvSource({
        "a-0_1-2-3_20.parquet, a-0, 20, false, 0, 1-2-3",
        "my_id_1-2-3_20.hfile, my_id, 20, false, 0, 1-2-3",
        ".a-0_20.log.12_1-2-3, a-0, 20, true, 12, 1-2-3",
        ".a-0_20.log.1, a-0, 20, true, 1, ''",
        "part_1.parquet_20_hudiext, part_1.parquet, 20, false, 0, ''"
    })
    void readsDataFileNames(String name, String fileId, String instant, boolean log, int version, String token) {
        assertThat(FileName.parse(name)).contains(new FileName(fileId, InstantTime.of(instant), log, version, token));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "_SUCCESS",
                ".hoodie_partition_metadata.parquet",
                ".a_1-2-3_20.parquet.crc",
                "..a_20.log.1_1-2-3.crc",
                ".a_20.log.1_1-2-3.cdc",
                "part-0.parquet",
                "a_b_c.parquet",
                "a_b_.parquet",
                "a_1-2-3_20.parquet.marker.CREATE"
            })
    void ignoresOtherFiles(String name) {
        assertThat(FileName.parse(name)).isEmpty();
    }
}
