/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A committed file that is lost or cut fails the query by name; it never reads as fewer changes. */
final class TestDamagedTables {
    static final List<Arguments> FILES = List.of(
            Arguments.of("v6_mor_event_time", true),
            Arguments.of("v9_mor_event_time", true),
            Arguments.of("v8_mor_no_metadata", true),
            Arguments.of("v9_mor_event_time", false),
            Arguments.of("v8_mor_no_metadata", false));

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @FieldSource("FILES")
    void lostFileIsNamed(String source, boolean log) throws IOException {
        String table = "lost_%s_%s".formatted(source, log);
        Path file = liveFile(lake.copy(source, table), log);
        Files.delete(file);

        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + table))
                .hasErrorCode(HUDI_MISSING_FILE)
                .hasMessageContaining(file.getFileName().toString());
    }

    @ParameterizedTest
    @FieldSource("FILES")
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_event_time",
                "v8_mor_no_metadata",
                "v6_mor_event_time",
                "v9_cow_trips",
                "v9_mor_archived",
                "v6_cow_archived"
            })
    void lostCommitIsNamedWhenLaterOnesBuildOnIt(String source) throws IOException {
        String name = "lost_commit_" + source;
        TimelineInstant first =
                UnpackedTables.latest(source).timeline().writes().getFirst();
        Files.delete(lake.copy(source, name).resolve(first.file().path()));
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + name))
                .hasErrorCode(HUDI_MISSING_FILE)
                .hasMessageContaining(first.time().text());
    }

    @Test
    void cutPropertiesAreRefused() throws IOException {
        Path file = lake.copy("v9_mor_event_time", "cut_properties").resolve(TableProperties.PATH);
        String whole = Files.readString(file);
        Files.writeString(file, whole.substring(0, whole.indexOf("hoodie.table.ordering.fields") + 10));
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM cut_properties"))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContaining(TableProperties.PATH);
        Files.writeString(file, whole + "hoodie.index.type=SIMPLE");
        assertThat(lake.query("SELECT * FROM cut_properties")).isNotEmpty();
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
