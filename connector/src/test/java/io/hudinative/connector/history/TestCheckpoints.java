/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static io.hudinative.connector.history.HistoryTables.call;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A feed delivers every commit after its cursor once, or tells its consumer to reload. */
final class TestCheckpoints {
    private final TestLake lake = TestLake.shared();

    @Test
    void aCommitThatSortsBeforeTheCursorIsNotSkipped() throws IOException {
        Path folder = TestTables.unpackWithFileTimes("v9_cow_clock_set_back", lake.folder("set_back"));
        String second = "20261230052216569_20261230052229962.commit";
        Path aside =
                Files.move(folder.resolve(".hoodie/timeline/" + second), folder.resolve(".hoodie/.temp/" + second));
        String checkpoint = cursors("set_back").getLast();
        assertThat(changes("set_back", checkpoint)).isZero();

        Files.move(aside, folder.resolve(".hoodie/timeline/" + second));
        assertMustReload("set_back", checkpoint, "20261230052216569 was made after", "after '0'");
        assertMustReload("set_back", "20261230052216569", "clock was set back");
        assertThat(cursors("set_back")).isEmpty();
        assertThat(changes("set_back", "0")).isEqualTo(6);
    }

    @Test
    void aRewrittenFileShowsTheTrueOrderOfACopy() throws IOException {
        Path timeline = lake.copy("v9_cow_local_timeline", "completed_early").resolve(".hoodie/timeline");
        Files.move(
                timeline.resolve("20261229212548862_20261229212557747.commit"),
                timeline.resolve("20261229212548862_20261229202557747.commit"));
        assertMustReload("completed_early", "20261229212528641", "20261229212548862 was made after");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_overlapping_writes", "v9_mor_upgraded", "v8_mor_restore", "v6_mor_compaction"})
    void anOrderlyTableKeepsEveryCursorWithItsFileTimesOrWithout(String table) {
        TestTables.unpackWithFileTimes(table, lake.folder("timed_" + table));
        assertThat(cursors("timed_" + table))
                .hasSizeGreaterThan(2)
                .hasSameSizeAs(HistoryTables.commits(table))
                .isEqualTo(cursors(lake.table(table)));
    }

    @Test
    void anUndoneCommitIsNoCheckpoint() {
        String table = lake.table("v8_mor_restore");
        String restart = "FOR VERSION AS OF '%s'".formatted(cursors(table).getLast());
        assertMustReload(table, "20261225120425605", "restore 20261225120428372 undid", "undone rows", restart);
        assertMustReload(table, "20261225120431105", "rollback 20261225120432259 undid", "undone rows", restart);
        assertMustReload(table, "20261225000000000", "undone rows", restart);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_archived", "v9_mor_archived"})
    void aCheckpointAmongArchivedCommitsMustBeOneOfThem(String table) {
        String oldest = (String) lake.query("SELECT min(_hoodie_commit_time) FROM " + lake.table(table))
                .getOnlyValue();
        assertMustReload(table, Long.toString(Long.parseLong(oldest) + 1), "undone rows");
    }

    @Test
    void aCommitThatIsBeingRolledBackIsNoCheckpoint() throws IOException {
        Path timeline = lake.copy("v8_mor_restore", "rolling_back").resolve(".hoodie/timeline");
        Files.delete(timeline.resolve("20261225120432259_20261225120432661.rollback"));
        assertMustReload("rolling_back", "20261225120431105", "rollback 20261225120432259 undid");
    }

    /** The last commit is renamed so that it completed between the undone commit's request and its rollback. */
    @Test
    void aCursorThatOutlivesAnEarlierCommitIsRefusedUnlessThatNeverCommitted() throws IOException {
        Path folder = lake.copy("v8_mor_restore", "outlived");
        Files.move(
                folder.resolve(".hoodie/timeline/20261225120429418_20261225120430991.deltacommit"),
                folder.resolve(".hoodie/timeline/20261225120429418_20261225120432000.deltacommit"));
        String checkpoint = "20261225120432000_20261225120429418";
        assertMustReload("outlived", checkpoint, "undid commit 20261225120431105");
        assertThat(cursors("outlived")).doesNotContain(checkpoint);

        try (Stream<Path> files = Files.list(folder.resolve(".hoodie/metadata/.hoodie/timeline"))) {
            for (Path file : files.filter(path -> path.getFileName().toString().contains(".rollback"))
                    .toList()) {
                Files.delete(file);
            }
        }
        assertThat(changes("outlived", checkpoint)).isPositive();
    }

    @Test
    void aCursorOfVersionSixOutlivesTheUpgrade() {
        String table = lake.table("v9_mor_upgraded");
        String commit = HistoryTables.commits(table).get(1);
        String old = commit + "_" + commit;
        assertThat(changes(table, old)).isPositive().isEqualTo(changes(table, commit));
        assertThat(lake.query("SELECT * FROM %s FOR VERSION AS OF '%s'".formatted(table, old)))
                .containsExactlyInAnyOrderElementsOf(
                        lake.query("SELECT * FROM %s FOR VERSION AS OF '%s'".formatted(table, commit)));
    }

    @Test
    void aCursorOfVersionSixIsRefusedWhereTheUpgradeReordersCommits() {
        String table = lake.table("v9_mor_overlapping_writes");
        // The second commit completed after the third.
        for (TimelineInstant write :
                UnpackedTables.latest(table).timeline().writes().subList(1, 3)) {
            assertMustReload(table, write.time() + "_" + write.time(), "overlapping commits");
        }
    }

    private List<String> cursors(String table) {
        return lake.query("SELECT cursor FROM \"%s$history\" WHERE cursor IS NOT NULL ORDER BY 1".formatted(table))
                .getOnlyColumn()
                .map(String.class::cast)
                .toList();
    }

    private long changes(String table, String after) {
        return (long) lake.query("SELECT count(*) FROM " + call("table_changes", table, after))
                .getOnlyValue();
    }

    private void assertMustReload(String table, String after, String... words) {
        for (String function : List.of("table_changes", "incremental")) {
            assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + call(function, table, after)))
                    .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                    .hasMessageContainingAll(ObjectArrays.concat(words, "must reload"))
                    .hasMessageNotContaining("earliest usable");
        }
    }
}
