/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What commits and the metadata table record of files need not be what storage holds. */
final class TestRecordedFiles {
    private static final String LOGS = "v6_mor_event_time";

    private final TestLake lake = TestLake.shared();

    @Test
    void blockCountsThoughALaterCommitReportsItsFile() throws IOException {
        EditedCommits commits = new EditedCommits(lake.copy(LOGS, "reported_late"));
        ObjectNode early = commits.writes(1);
        assertThat(early.toString()).contains(".log.");
        early.properties()
                .forEach(partition -> commits.writes(2)
                        .withArrayProperty(partition.getKey())
                        .addAll((ArrayNode) partition.getValue()));
        early.removeAll();
        commits.save();
        assertSameRows(LOGS, "reported_late");
    }

    @ParameterizedTest
    @CsvSource({
        "v6_cow_evolve, 40",
        "v6_cow_timestamp_key, 100000",
        "v6_mor_event_time, 40",
        "v6_mor_event_time, 100000"
    })
    void recordedLengthMayExceedTheRealOne(String table, int excess) throws IOException {
        String name = table + "_longer_" + excess;
        EditedCommits commits = new EditedCommits(lake.copy(table, name));
        for (int commit = 0; commit < commits.count(); commit++) {
            commits.statistics(commit)
                    .forEach(file -> file.put(
                            "fileSizeInBytes", file.required("fileSizeInBytes").asLong() + excess));
        }
        commits.save();
        assertSameRows(table, name);
        String sizes = "SELECT DISTINCT \"$file_size\" FROM ";
        assertThat(lake.query(sizes + name)).containsExactlyInAnyOrderElementsOf(lake.query(sizes + lake.table(table)));
    }

    @Test
    void logThatLostWholeBlocksIsStillRefused() throws IOException {
        Path table = lake.copy(LOGS, "blocks_lost");
        Path log = table.resolve(new EditedCommits(table)
                .statistics(1).stream()
                        .map(file -> file.required("path").asText())
                        .filter(path -> path.contains(".log."))
                        .findFirst()
                        .orElseThrow());
        Files.write(log, new byte[0]);
        assertTrinoExceptionThrownBy(() -> lake.query("TABLE blocks_lost"))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContaining(log.getFileName().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "v8_mor_no_metadata, .parquet, true",
        "v8_mor_no_metadata, .parquet, false",
        "v8_mor_no_metadata, .log., true",
        "v6_mor_sql_drop_partition, .parquet, false"
    })
    void strayFileOfARetriedTaskIsLeftOut(String table, String kind, boolean whole) throws IOException {
        String name = "%s_stray_%s_%s".formatted(table, kind.replace(".", ""), whole);
        Path folder = lake.copy(table, name);
        for (FileSlice slice : UnpackedTables.slices(UnpackedTables.latest(table))) {
            for (StoredFile file :
                    Iterables.filter(slice.files(), found -> found.name().contains(kind))) {
                byte[] content = Files.readAllBytes(folder.resolve(file.path()));
                Files.write(
                        folder.resolve(file.path().replace(slice.fileId(), "retried-" + slice.fileId())),
                        whole ? content : Arrays.copyOf(content, 4));
            }
        }
        assertSameRows(table, name);
    }

    /** As the command {@code compaction unschedule} does it. */
    @Test
    void logsRenamedByUnschedulingACompactionAreFollowed() throws IOException {
        String table = "v6_mor_compaction";
        Path folder = lake.copy(table, "unscheduled");
        assertSameRows(table, "unscheduled");
        Snapshot snapshot = UnpackedTables.latest(table);
        TimelineInstant compaction = snapshot.timeline().instants().stream()
                .filter(instant -> instant.is(Action.COMPACTION))
                .collect(onlyElement());
        int version = 100;
        for (FileSlice slice : UnpackedTables.slices(snapshot)) {
            for (LogFile log : Iterables.filter(
                    slice.logs(),
                    found -> found.name().contains(compaction.time().text()))) {
                Path file = folder.resolve(log.stored(slice.partition()).path());
                Files.move(
                        file,
                        file.resolveSibling(".%s_%s.log.%s_1-0-1"
                                .formatted(
                                        slice.fileId(),
                                        slice.base().orElseThrow().instant(),
                                        ++version)));
            }
        }
        assertThat(version).isGreaterThan(100);
        Files.deleteIfExists(folder.resolve(".hoodie/%s.compaction.inflight".formatted(compaction.time())));
        Files.delete(folder.resolve(".hoodie/%s.compaction.requested".formatted(compaction.time())));
        assertSameRows(table, "unscheduled");
    }

    @ParameterizedTest
    @CsvSource({"v6_cow_archived, .hoodie/archived", "v9_mor_archived, .hoodie/timeline/history"})
    void historyFromTheStartNeedsNoArchive(String table, String archive) throws IOException {
        String name = table + "_no_archive";
        MoreFiles.deleteRecursively(lake.copy(table, name).resolve(archive), RecursiveDeleteOption.ALLOW_INSECURE);
        Answers.of(table)
                .snapshot()
                .assertReadFrom(
                        TestLake.session().build(), "TABLE(system.incremental('lake', '%s', '0'))".formatted(name));
        assertTrinoExceptionThrownBy(() ->
                        lake.query("SELECT * FROM TABLE(system.table_changes('lake', '%s', '0'))".formatted(name)))
                .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                .hasMessageContaining("archived");
    }

    private static void assertSameRows(String table, String copy) {
        for (String filesIndex : List.of("true", "false")) {
            Answers.of(table)
                    .snapshot()
                    .assertReadFrom(
                            TestLake.session()
                                    .setCatalogSessionProperty("hudi", "files_index_enabled", filesIndex)
                                    .build(),
                            copy);
        }
    }
}
