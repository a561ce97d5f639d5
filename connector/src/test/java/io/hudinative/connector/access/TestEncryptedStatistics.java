/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import static io.hudinative.format.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi keeps the statistics of encrypted columns in the clear. The catalog has no key, and {@code salary} needs one. */
final class TestEncryptedStatistics {
    private static final TestLake LAKE = TestLake.shared();
    private static final String COLUMNS = "encrypted_columns";
    private static final String FOOTERS = "encrypted_footers";

    @BeforeAll
    static void copyTables() {
        LAKE.copy("encrypted/v9_cow_encrypted_columns", COLUMNS);
        LAKE.copy("encrypted/v9_mor_encrypted", FOOTERS);
    }

    @ParameterizedTest
    @ValueSource(strings = {COLUMNS, FOOTERS})
    void showStatsHasNoValueOfALockedColumn(String table) {
        List<MaterializedRow> rows = LAKE.query("SHOW STATS FOR (SELECT salary FROM %s)".formatted(table))
                .getMaterializedRows();
        assertThat(rows.getFirst().getFields().subList(1, 7)).containsOnlyNulls();
        assertThat(rows.getLast().getField(4)).isNotNull();
    }

    @Test
    void plainColumnsKeepTheirStatistics() {
        assertThat(LAKE.query("SHOW STATS FOR (SELECT id FROM %s)".formatted(COLUMNS))
                        .getMaterializedRows()
                        .getFirst()
                        .getFields())
                .endsWith("0", "199");
        QueryTrace trace = QueryTrace.of(LAKE.runner(), TestLake.session().build(), "SELECT max(id) FROM " + COLUMNS);
        assertThat(trace.rows().getFirst().getField(0)).isEqualTo(199);
        assertThat(trace.count("read.slicesSummarized")).isZero();
    }

    /** No other file can stand in for the one whose value is shown. Here the other partition's tell nothing. */
    @ParameterizedTest
    @CsvSource({"east, max", "west, min"})
    void theKeyIsCheckedOnTheFileThatGivesTheValue(String lost, String function) throws IOException {
        String table = "encrypted_without_" + lost;
        Path folder = LAKE.copy("encrypted/v9_cow_encrypted_columns", table);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().matches(".*%s/[^/]*parquet".formatted(lost)))
                    .toList()) {
                Files.delete(file);
            }
        }
        assertTrinoExceptionThrownBy(() -> LAKE.query("SELECT %s(salary) FROM %s".formatted(function, table)))
                .hasErrorCode(HUDI_DECRYPTION_FAILED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"count(salary)", "max(card)", "count(*), min(salary)"})
    void aggregatesOfALockedColumnFail(String aggregates) {
        assertTrinoExceptionThrownBy(() -> LAKE.query("SELECT %s FROM %s GROUP BY site".formatted(aggregates, COLUMNS)))
                .hasErrorCode(HUDI_DECRYPTION_FAILED);
    }
}
