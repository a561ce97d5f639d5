/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.testing.UnpackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An upgrade or a downgrade can stop after it has moved any of the timeline's files. */
final class TestMovedTimeline {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({"v6_mor_event_time, .hoodie, .hoodie/timeline", "v9_mor_event_time, .hoodie/timeline, .hoodie"})
    void rowsStayTheSameWhileInstantsMove(String table, String from, String to) throws IOException {
        String name = table + "_moving";
        Path folder = lake.copy(table, name);
        Files.createDirectories(folder.resolve(to));
        List<Path> instants = instants(folder.resolve(from));
        Collections.shuffle(instants, new Random(7));
        for (Path instant : instants) {
            Files.move(instant, folder.resolve(to).resolve(instant.getFileName()));

            Answers.of(table).snapshot().assertReadFrom(TestLake.session().build(), name);
        }
    }

    @Test
    void replaceCommitThatIsNeitherActiveNorArchivedIsNamed() throws IOException {
        Path folder = lake.copy("v9_mor_nbcc_refilled", "replace_moved");
        String newest = UnpackedTables.latest("v9_mor_nbcc_refilled")
                .timeline()
                .newest()
                .orElseThrow()
                .text();
        for (Path instant : instants(folder.resolve(".hoodie/timeline"))) {
            if (!instant.getFileName().toString().startsWith(newest)) {
                Files.move(instant, folder.resolve(".hoodie").resolve(instant.getFileName()));
            }
        }

        assertTrinoExceptionThrownBy(() -> lake.query("TABLE replace_moved"))
                .hasErrorCode(HUDI_INVALID_METADATA)
                .hasMessageMatching(".*\\.replacecommit outside its timeline, as an unfinished upgrade.*");
    }

    @Test
    void instantsThatACopyKeptFromBeforeAnUpgradeAreIgnored() throws IOException {
        String table = "v9_cow_archived_clustering_upgraded";
        Path folder = lake.copy(table, "old_instants_kept");
        InstantTime clustering = UnpackedTables.latest(table)
                .slices("north")
                .slices()
                .getFirst()
                .base()
                .orElseThrow()
                .instant();
        Files.writeString(folder.resolve(".hoodie/%s.replacecommit".formatted(clustering)), "{}");

        Answers.of(table).snapshot().assertReadFrom(TestLake.session().build(), "old_instants_kept");
    }

    @Test
    void tableThatLostItsWholeTimelineIsNotEmpty() throws IOException {
        for (Path instant : instants(lake.copy("v9_cow_trips", "timeline_lost").resolve(".hoodie/timeline"))) {
            Files.delete(instant);
        }

        assertTrinoExceptionThrownBy(() -> lake.query("TABLE timeline_lost"))
                .hasErrorCode(HUDI_MISSING_FILE)
                .hasMessageContaining("no instant in .hoodie/timeline");
    }

    private static List<Path> instants(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return new ArrayList<>(files.filter(file ->
                            Character.isDigit(file.getFileName().toString().charAt(0)))
                    .sorted()
                    .toList());
        }
    }
}
