/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.hudinative.metadata.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.metadata.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.storage.StoredFile;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A committed file that is lost or cut fails the query by name; it never reads as fewer changes. */
final class TestDamagedTables {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({
        "v6_mor_event_time, true",
        "v9_mor_event_time, true",
        "v8_mor_no_metadata, true",
        "v9_mor_event_time, false",
        "v8_mor_no_metadata, false"
    })
    void lostFileIsNamed(String source, boolean log) throws IOException {
        String table = "lost_%s_%s".formatted(source, log);
        Path file = liveFile(lake.copy(source, table), log);
        Files.delete(file);

        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + table))
                .hasErrorCode(HUDI_MISSING_FILE)
                .hasMessageContaining(file.getFileName().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "v6_mor_event_time, true",
        "v9_mor_event_time, true",
        "v8_mor_no_metadata, true",
        "v9_mor_event_time, false",
        "v8_mor_no_metadata, false"
    })
    void cutFileIsNamedAndReadsOnceRestored(String source, boolean log) throws IOException {
        String table = "cut_%s_%s".formatted(source, log);
        Path file = liveFile(lake.copy(source, table), log);
        byte[] content = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(content, content.length / 2));

        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + table))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContaining(file.getFileName().toString());

        Files.write(file, content);
        assertThat(lake.query("SELECT * FROM " + table))
                .containsExactlyInAnyOrderElementsOf(lake.query("SELECT * FROM " + lake.table(source)));
    }

    private static Path liveFile(Path table, boolean log) {
        List<StoredFile> files = UnpackedTables.slices(TestTables.latest(TestTables.access(table))).stream()
                .filter(slice -> !slice.logs().isEmpty())
                .findFirst()
                .orElseThrow()
                .files();
        return table.resolve((log ? files.getLast() : files.getFirst()).path());
    }
}
