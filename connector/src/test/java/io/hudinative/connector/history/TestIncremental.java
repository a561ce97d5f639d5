/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static io.hudinative.connector.history.HistoryTables.call;
import static io.hudinative.connector.history.HistoryTables.commits;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestIncremental {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @MethodSource("io.hudinative.connector.history.HistoryTables#chosen")
    void givesWhatSparkRead(String table) {
        Answers answers = Answers.of(table);
        for (JsonNode range : answers.entries("incremental")) {
            answers.rows(range)
                    .assertReadFrom(
                            TestLake.session().build(),
                            call(
                                    "incremental",
                                    lake.table(table),
                                    range.get("after").asText(),
                                    range.get("until").asText()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_event_time", "v9_mor_partial_merge", "v9_cow_replace"})
    void givesTheSnapshotsRowsThatTheRangeWrote(String table) {
        for (String after : commits(table)) {
            assertThat(lake.query("SELECT * FROM " + call("incremental", lake.table(table), after)))
                    .containsExactlyInAnyOrderElementsOf(
                            lake.query("SELECT * FROM %s WHERE _hoodie_commit_time > '%s'".formatted(table, after)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_archived", "v9_mor_archived"})
    void reachesIntoTheArchive(String table) {
        String oldest = (String) lake.query("SELECT min(_hoodie_commit_time) FROM " + lake.table(table))
                .getOnlyValue();
        assertThat(commits(table)).doesNotContain(oldest);
        assertThat(lake.query("SELECT * FROM " + call("incremental", table, oldest)))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        lake.query("SELECT * FROM %s WHERE _hoodie_commit_time > '%s'".formatted(table, oldest)));
        Answers.of(table).snapshot().assertReadFrom(TestLake.session().build(), call("incremental", table, "0"));
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + call("table_changes", table, oldest)))
                .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                .hasMessageContainingAll("archived", "earliest usable");
    }

    @ParameterizedTest
    @ValueSource(strings = {"incremental", "table_changes"})
    void filtersSkipPartitionsAndALimitLosesNoRow(String function) {
        String from = call(
                function, lake.table("v9_cow_trips"), commits("v9_cow_trips").get(2));
        // With its footer cached, a file in which the range changed no row is not opened.
        lake.query("CALL system.flush_caches()");
        QueryTrace filtered = QueryTrace.of(
                lake.runner(),
                TestLake.session().build(),
                "SELECT uuid FROM %s WHERE city = 'san_francisco'".formatted(from));
        assertThat(filtered.dataFiles()).isNotEmpty().allMatch(path -> path.startsWith("san_francisco/"));
        assertThat(filtered.rows())
                .containsExactlyInAnyOrderElementsOf(
                        lake.query("SELECT uuid FROM %s WHERE city || cast(fare AS varchar) LIKE 'san_francisco%%'"
                                .formatted(from)));
        assertThat(lake.query("SELECT uuid FROM %s LIMIT 999".formatted(from)).getRowCount())
                .isEqualTo(lake.query("SELECT uuid FROM " + from).getRowCount());
    }

    @Test
    void aBadRangeNamesItsCause() {
        String table = lake.table("v9_mor_event_time");
        List<String> commits = commits(table);
        assertTrinoExceptionThrownBy(
                        () -> lake.query("SELECT * FROM " + call("incremental", table, commits.get(1), commits.get(0))))
                .hasErrorCode(INVALID_FUNCTION_ARGUMENT);
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + call("incremental", table, " ")))
                .hasMessageContaining("after_instant must not be null or empty");
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + call("incremental", table, "yesterday")))
                .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                .hasMessageContainingAll("no commit 'yesterday'", "'0' stands for the table's start");
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + call("incremental", "absent", "0")))
                .hasMessageContaining("lake.absent' not found");
        assertTrinoExceptionThrownBy(() ->
                        lake.query("SELECT * FROM " + call("incremental", lake.table("v9_mor_no_meta_fields"), "0")))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContaining("no meta fields");
    }
}
