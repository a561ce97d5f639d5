/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Statistics that ordinary use of Hudi leaves out of date or incomplete. */
final class TestStoredStatistics {
    private final TestLake lake = TestLake.shared();

    @Test
    void partitionStatisticsAreOffAsTheyCanBeOutOfDate() {
        String sql = "SELECT id FROM %s WHERE qty = 1000".formatted(lake.table("v9_cow_stale_partition_stats"));
        Session trusting = TestLake.session()
                .setCatalogSessionProperty("hudi", "partition_stats_enabled", "true")
                .build();

        assertThat(lake.query(sql).getOnlyColumnAsSet()).containsExactly(1);
        assertThat(lake.query(trusting, sql).getMaterializedRows()).isEmpty();
    }

    @Test
    void indexThatWasBuiltAgainOnVersion6IsUsed() {
        String table = lake.table("v6_mor_index_rebuilt");
        QueryTrace scan = QueryTrace.of(
                lake.runner(), TestLake.session().build(), "SELECT id FROM %s WHERE qty < 200".formatted(table));

        assertThat(scan.rows()).hasSize(8);
        assertThat(scan.dataFiles()).noneMatch(path -> path.startsWith("west/"));
        assertThat(lake.query("SELECT detail FROM TABLE(system.validate('lake', '%s'))".formatted(table))
                        .getMaterializedRows())
                .isEmpty();
    }

    /** A log that was appended to, as on HDFS, of which the statistics know only the later blocks. */
    @Test
    void statisticsOfSomeOfALogsBlocksDoNotPrune() throws IOException {
        String table = "v6_mor_trips";
        String sql = "SELECT uuid FROM %s WHERE ts < 0";
        EditedCommits commits = new EditedCommits(lake.copy(table, "log_appended"));
        for (int commit = 0; commit < commits.count(); commit++) {
            commits.statistics(commit).stream()
                    .filter(file -> file.required("path").asText().contains(".log."))
                    .forEach(file -> file.put("logOffset", 1));
        }
        commits.save();

        assertThat(QueryTrace.of(lake.runner(), TestLake.session().build(), sql.formatted(lake.table(table)))
                        .count("plan.slicesSelected"))
                .isZero();
        assertThat(QueryTrace.of(lake.runner(), TestLake.session().build(), sql.formatted("log_appended"))
                        .count("plan.slicesSelected"))
                .isPositive();
    }
}
