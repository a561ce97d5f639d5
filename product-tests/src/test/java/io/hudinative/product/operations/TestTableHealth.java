/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.project.Project;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(OperationsLake.Shared.class)
final class TestTableHealth {
    @Test
    void historyCountsWhatEachCommitWrote(OperationsLake lake) throws Exception {
        assertThat(lake.query("hudi", """
                        SELECT action, operation, rows_inserted, rows_updated, rows_deleted, bytes_written > 0, requested_at < completed_at, typeof(requested_at)
                        FROM "%s$history" ORDER BY instant""".formatted(lake.table("v9_mor_emptied_partition"))))
                .containsExactly(
                        List.of("commit", "BULK_INSERT", "30", "0", "0", "true", "true", "timestamp(3) with time zone"),
                        List.of(
                                "deltacommit",
                                "DELETE",
                                "0",
                                "0",
                                "10",
                                "true",
                                "true",
                                "timestamp(3) with time zone"));
    }

    @ParameterizedTest
    @CsvSource({
        "v8_mor_restore, restore COMPLETED",
        "v8_mor_restore, savepoint COMPLETED",
        "v9_mor_inflight, rollback COMPLETED",
        "v9_mor_archived, clean COMPLETED",
        "v9_mor_compaction, compaction REQUESTED",
    })
    void historyHasEveryAction(String table, String action, OperationsLake lake) throws Exception {
        assertThat(lake.column("hudi", """
                        SELECT action || ' ' || state FROM "%s$history"
                        WHERE requested_at IS NOT NULL AND (state = 'COMPLETED') = (completed_at IS NOT NULL)""".formatted(lake.table(table)))).contains(action);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_compaction", "v9_mor_compaction"})
    void slicesHaveTheirRowsLogsAndPendingCompactions(String name, OperationsLake lake) throws Exception {
        String table = lake.table(name);
        assertThat(lake.value("hudi", "SELECT sum(base_rows) FROM \"%s$slices\"".formatted(table)))
                .isEqualTo(lake.value(
                        "hudi",
                        "SET SESSION hudi.read_optimized = true",
                        "SELECT count(_hoodie_record_key || '') FROM " + table));
        assertThat(lake.query("hudi", "SELECT sum(log_files), sum(log_bytes) FROM \"%s$slices\"".formatted(table)))
                .isEqualTo(lake.query(
                        "hudi",
                        "SELECT count(*), sum(size_bytes) FROM \"%s$files\" WHERE kind = 'log'".formatted(table)));
        assertThat(lake.column("hudi", "SELECT log_files FROM \"%s$slices\" WHERE compaction_pending".formatted(table)))
                .isNotEmpty()
                .doesNotContain("0");
        assertThat(lake.column(
                        "hudi",
                        "SELECT DISTINCT compaction_pending FROM \"%s$slices\"".formatted(lake.table("v9_mor_trips"))))
                .containsExactly("false");
    }

    @Test
    void documentedQueriesRun(OperationsLake lake) throws Exception {
        lake.unpack("v9_mor_compaction", "main/lake/trips");
        List<String> statements = Pattern.compile("^-- (?:What|Where|Is) .*\\n([^;]*);", Pattern.MULTILINE)
                .matcher(Files.readString(Project.ROOT.resolve("docs/health.md")))
                .results()
                .map(query -> query.group(1))
                .toList();
        assertThat(statements).hasSize(3);
        for (String sql : statements) {
            assertThat(lake.query("hudi", sql)).as(sql).isNotEmpty();
        }
    }
}
