/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.layout;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.Timeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables' answers prove their rows. These prove that the tables have the histories that make them worth reading. */
final class TestHistoryOnDisk {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_savepoint_hole", "v9_cow_savepoint_hole"})
    void filesOfTheHoleAfterASavepointAreLive(String table) {
        Timeline timeline = snapshot(table).timeline();
        InstantTime savepoint = Iterables.getOnlyElement(timeline.savepoints());
        InstantTime written =
                InstantTime.of((String) lake.query("SELECT _hoodie_commit_time FROM " + table + " WHERE id = 3")
                        .getOnlyValue());
        assertThat(timeline.find(savepoint)).isPresent();
        assertThat(written).isGreaterThan(savepoint);
        assertThat(timeline.find(written)).isEmpty();
    }

    @Test
    void anArchivedLogThatCompletedAfterACompactionStaysInItsSlice() {
        Snapshot snapshot = snapshot("v9_mor_archived_overlap");
        FileSlice slice = Iterables.getOnlyElement(snapshot.slices("east").slices());
        InstantTime log = Iterables.getOnlyElement(slice.logs()).parsedName().instant();
        assertThat(log).isLessThan(slice.base().orElseThrow().instant());
        assertThat(snapshot.timeline().find(log)).isEmpty();
        assertThat(Selection.of("v9_mor_archived_overlap", "name = 'v1-1'").ids())
                .containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_log_compaction", "v9_mor_log_compaction"})
    void compactedLogsGiveEachKeysLastChange(String table) {
        assertThat(snapshot(table).commits())
                .anyMatch(commit -> commit.metadata().operation().equals("LOG_COMPACT"));
        assertThat(lake.query("SELECT name FROM " + table).getOnlyColumn())
                .containsExactlyInAnyOrder("v1-1", "v3-2", "v4-5", "v0-6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_changelog", "v9_mor_changelog"})
    void aChangelogInLogsAloneGivesEachKeysLastImage(String table) {
        assertThat(snapshot(table).slices("east").slices())
                .singleElement()
                .matches(slice -> slice.base().isEmpty());
        assertThat(lake.query("SELECT name FROM " + table).getOnlyColumn())
                .containsExactlyInAnyOrder("a2", "b2", "e2", "g2");
        assertThat(lake.query("SELECT count(*) FROM " + table).getOnlyValue()).isEqualTo(4L);
        assertThat(Selection.of(table, "name IN ('a', 'c', 'late')").ids()).isEmpty();
    }

    private Snapshot snapshot(String table) {
        return TestTables.latest(TestTables.access(lake.folder(lake.table(table))));
    }
}
