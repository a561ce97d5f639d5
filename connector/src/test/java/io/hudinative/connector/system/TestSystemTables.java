/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.Session;
import io.trino.spi.StandardErrorCode;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSystemTables {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_inflight", "v9_mor_inflight"})
    void timelineShowsCompletedAndPendingCommits(String table) {
        Timeline timeline = UnpackedTables.latest(table).timeline();
        assertThat(query(
                                "SELECT \"timestamp\" FROM \"%s$timeline\" WHERE state = 'COMPLETED' AND operation IS NOT NULL",
                                table)
                        .getOnlyColumn())
                .containsExactlyElementsOf(
                        Lists.transform(timeline.writes(), write -> write.time().text()));
        assertThat(query("SELECT DISTINCT action FROM \"%s$timeline\" WHERE state = 'INFLIGHT'", table)
                        .getOnlyColumn())
                .containsExactly("deltacommit");
        assertThat(query("SELECT bool_or(completion_timestamp > \"timestamp\") FROM \"%s$timeline\"", table)
                        .getOnlyValue())
                .isEqualTo(table.startsWith("v9") ? true : null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_event_time", "v9_cow_replace", "v9_mor_slash_dates"})
    void partitionsHasThePartitionColumnsAndTheirValues(String table) {
        MaterializedResult partitions = query("SELECT * FROM \"%s$partitions\"", table);
        MaterializedResult values =
                query("SELECT DISTINCT " + String.join(", ", partitions.getColumnNames()) + " FROM %s", table);
        assertThat(partitions.getTypes()).isEqualTo(values.getTypes());
        assertThat(partitions).containsExactlyInAnyOrderElementsOf(values);
    }

    /** Logs have deleted the first row of one day, and every row of another. */
    @Test
    void partitionsShowsNoValueOfADeletedRow() {
        assertThat(query("SELECT created FROM \"%s$partitions\"", "v9_mor_time_folders_deleted"))
                .containsExactlyElementsOf(query("SELECT created FROM %s", "v9_mor_time_folders_deleted"))
                .hasSize(1);
    }

    @Test
    void partitionsCanBeFilteredAndSorted() {
        assertThat(query(
                                "SELECT * FROM \"%s$partitions\" WHERE region > 'f' ORDER BY region DESC LIMIT 1",
                                "v9_mor_event_time")
                        .getOnlyValue())
                .isEqualTo("west");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_many_pages$partitions", "v9_mor_many_pages$other", "absent$files", "$files"})
    void otherNamesAreNoTables(String name) {
        lake.table("v9_mor_many_pages");
        assertTrinoExceptionThrownBy(() -> lake.query("TABLE \"%s\"".formatted(name)))
                .hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v9_mor_compaction"})
    void filesAreThoseThatAScanOpens(String table) throws IOException {
        MaterializedResult files = query("SELECT path, size_bytes FROM \"%s$files\"", table);
        lake.query("CALL system.flush_caches()");
        assertThat(files.getMaterializedRows().stream().map(row -> QueryTrace.belowTable((String) row.getField(0))))
                .containsExactlyInAnyOrderElementsOf(
                        QueryTrace.of(lake.runner(), TestLake.session().build(), "TABLE " + table)
                                .dataFiles());
        for (MaterializedRow row : files) {
            assertThat(row.getField(1))
                    .isEqualTo(Files.size(lake.folder(table).resolve(QueryTrace.belowTable((String) row.getField(0)))));
        }
    }

    @Test
    void propertiesAreTheTables() {
        assertThat(query("SELECT value FROM \"%s$properties\" WHERE key = 'hoodie.table.type'", "v9_mor_event_time")
                        .getOnlyValue())
                .isEqualTo("MERGE_ON_READ");
    }

    @Test
    void indexesShowWhatTheSessionCanUse() {
        Session session = TestLake.session()
                .setCatalogSessionProperty("hudi", "column_stats_enabled", "false")
                .build();
        assertThat(lake.query(
                                session,
                                "SELECT DISTINCT type || ' ' || state FROM \"%s$indexes\""
                                        .formatted(lake.table("v9_cow_secondary_index")))
                        .getOnlyColumn())
                .contains("files_index ready", "record_index ready", "secondary_index ready", "column_stats disabled");
        assertThat(query("SELECT function FROM \"%s$indexes\" WHERE columns IS NOT NULL", "v9_mor_expression_indexes")
                        .getOnlyColumn())
                .contains("substring");
    }

    private MaterializedResult query(String sql, String table) {
        return lake.query(sql.formatted(lake.table(table)));
    }
}
