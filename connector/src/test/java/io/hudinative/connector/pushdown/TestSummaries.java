/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.WithheldCommit;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How little aggregates, rankings and limits read. */
final class TestSummaries {
    private static final Session DEFAULT = TestLake.session().build();
    private static final String SUMMARIZED = "read.slicesSummarized";

    private final TestLake lake = TestLake.shared();

    @Test
    void partitionPredicateLeavesNoFilter() {
        String sql = "SELECT uuid FROM %s WHERE city = 'chennai'".formatted(lake.table("v9_cow_trips"));
        assertThat(Pushdowns.plan(DEFAULT, sql)).contains("TableScan").doesNotContain("ScanFilter");
        assertThat(Pushdowns.cold(sql).rows()).hasSize(1000);
    }

    @Test
    void exactStatisticsSpareEveryDataFile() {
        QueryTrace trace = Pushdowns.cold(
                "SELECT count(*), count(seats), min(seats), max(day), max(tip) FROM " + lake.table("v9_cow_trips"));
        assertThat(trace.count(SUMMARIZED)).isZero();
        assertThat(trace.count("plan.slicesFromStatistics"))
                .isEqualTo(lake.query("TABLE \"v9_cow_trips$slices\"").getRowCount());
        // For each column's aggregate, the footer of the file that gives the value shows that it is not encrypted.
        assertThat(trace.dataFiles()).hasSizeLessThanOrEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_row_group_stats", "v9_cow_row_group_stats"})
    void rowGroupOfNullsIsNoZero(String table) {
        assertThat(Pushdowns.cold("SELECT min(gain), max(loss), count(gain), max(reading) FROM " + lake.table(table))
                        .rows()
                        .getFirst()
                        .getFields())
                .containsExactly(100L, -100, 400L, 9000.5);
        assertThat(Pushdowns.cold("SELECT min(gain), max(loss) FROM " + table)
                        .rows()
                        .getFirst()
                        .getFields())
                .containsExactly(100L, -100);
    }

    @Test
    void sessionPropertiesTurnThemOff() {
        String count = "SELECT count(*) FROM " + lake.table("v9_cow_trips");
        String top = "SELECT uuid FROM v9_cow_trips ORDER BY seats LIMIT 3";
        assertThat(Pushdowns.plan(DEFAULT, count)).contains("aggregated to");
        assertThat(Pushdowns.plan(DEFAULT, top)).contains("top 3 by");
        Session off = TestLake.session()
                .setCatalogSessionProperty("hudi", "aggregation_pushdown_enabled", "false")
                .setCatalogSessionProperty("hudi", "topn_pushdown_enabled", "false")
                .build();
        assertThat(Pushdowns.plan(off, count)).doesNotContain("aggregated to");
        assertThat(Pushdowns.plan(off, top)).doesNotContain("top 3 by");
    }

    @Test
    void refreshAfterACommitReadsOnlyTheSlicesThatChanged() throws IOException {
        WithheldCommit commit = WithheldCommit.newestOf(lake.copy("v9_mor_trips", "refreshed_summaries"));
        String sql = "SELECT count(*), max(fare) FROM refreshed_summaries";
        String files =
                "SELECT array_sort(array_agg(path)) FROM \"refreshed_summaries$files\" GROUP BY partition_path, file_id";
        long read = Pushdowns.cold(sql).count(SUMMARIZED);
        QueryTrace warm = QueryTrace.of(lake.runner(), DEFAULT, sql);
        assertThat(warm.count(SUMMARIZED)).isZero();
        assertThat(warm.count("plan.slicesFromSummaries") + warm.count("read.slicesFromSummaries"))
                .isPositive()
                .isEqualTo(read);
        Set<MaterializedRow> before = Set.copyOf(lake.query(files).getMaterializedRows());

        commit.complete();
        Set<MaterializedRow> changed =
                Sets.difference(Set.copyOf(lake.query(files).getMaterializedRows()), before);
        assertThat(changed).isNotEmpty();
        QueryTrace refresh = QueryTrace.of(lake.runner(), DEFAULT, sql);
        assertThat(refresh.count(SUMMARIZED)).isEqualTo(changed.size());
        assertThat(refresh.rows()).containsExactlyElementsOf(Pushdowns.withoutPushdown(DEFAULT, sql));
    }

    @Test
    void pastVersionsAndTheReadOptimizedViewHaveAnswersOfTheirOwn() {
        String table = lake.table("v9_mor_trips");
        String sql = "SELECT city, count(*), max(fare), min(ts) FROM %s GROUP BY city";
        Pushdowns.cold(sql.formatted(table));
        for (JsonNode past : Answers.of(table).entries("as_of")) {
            assertRightWithWhatIsCached(
                    DEFAULT,
                    sql.formatted("%s FOR VERSION AS OF '%s'"
                            .formatted(table, past.get("instant").asText())));
        }
        assertRightWithWhatIsCached(
                TestLake.session()
                        .setCatalogSessionProperty("hudi", "read_optimized", "true")
                        .build(),
                sql.formatted(table));
    }

    private void assertRightWithWhatIsCached(Session session, String sql) {
        assertThat(Pushdowns.plan(session, sql)).contains("aggregated to");
        assertThat(lake.query(session, sql))
                .containsExactlyInAnyOrderElementsOf(Pushdowns.withoutPushdown(session, sql));
    }

    @Test
    void aggregationThatWouldReadTooMuchIsLeftToAScan() {
        String sql = "SELECT count(*), max(fare) FROM %s.lake." + lake.table("v9_mor_trips");
        lake.addCatalog("small_reads", Map.of("hudi.max-aggregation-read-size", "1kB"));
        assertThat(Pushdowns.plan(DEFAULT, sql.formatted("hudi"))).contains("aggregated to");
        assertThat(Pushdowns.plan(DEFAULT, sql.formatted("small_reads"))).doesNotContain("aggregated to");
        assertThat(lake.query(sql.formatted("small_reads")))
                .containsExactlyElementsOf(lake.query(sql.formatted("hudi")));
        // What statistics answer is not read, and so does not count towards the limit.
        assertThat(Pushdowns.plan(
                        DEFAULT, "SELECT count(*), max(tip) FROM small_reads.lake." + lake.table("v9_cow_trips")))
                .contains("aggregated to");
    }

    @Test
    void latestPartitionIsFoundByOneSliceAndReadAlone() {
        String table = lake.table("v9_mor_trips");
        assertThat(Pushdowns.cold("SELECT max(city) FROM " + table).count(SUMMARIZED))
                .isLessThanOrEqualTo(1);
        String sql = "SELECT sum(seats) FROM %1$s WHERE city = (SELECT max(city) FROM %1$s)".formatted(table);
        Pushdowns.cold(sql);
        // A cold query also opens a file of another partition, to confirm that the folders give the column's values.
        QueryTrace sum = QueryTrace.of(lake.runner(), DEFAULT, sql);
        assertThat(sum.dataFiles().stream()
                        .map(path -> path.substring(0, path.indexOf('/')))
                        .distinct())
                .hasSize(1);
    }

    @Test
    void rankingStopsWhenNoOtherSliceCanMatter() {
        QueryTrace trace = Pushdowns.cold(
                "SELECT * FROM %s ORDER BY id DESC LIMIT 20".formatted(lake.table("v9_cow_row_group_stats")));
        assertThat(trace.count(SUMMARIZED)).isEqualTo(1);
    }

    @Test
    void limitMergesOneSlice() {
        lake.query("CALL system.flush_caches()");
        QueryTrace trace = QueryTrace.of(
                lake.runner(),
                DEFAULT,
                "SELECT * FROM %s WHERE city = 'sao_paulo' LIMIT 2".formatted(lake.table("v9_mor_trips")));
        assertThat(trace.rows()).hasSize(2);
        assertThat(trace.count("read.slicesMergedByPosition") + trace.count("read.slicesMergedByKey"))
                .isEqualTo(1);
        assertThat(trace.dataFiles().stream().filter(path -> path.endsWith(".parquet")))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"v9_cow_trips, city, true", "v9_mor_emptied_partition, site, false"})
    void engineMayAnswerFromThePartitionsThatHaveRows(String table, String column, boolean known) {
        Session.SessionBuilder session = TestLake.session().setSystemProperty("optimize_metadata_queries", "true");
        String sql = "SELECT approx_distinct(%s) FROM %s".formatted(column, lake.table(table));
        Pushdowns.assertSameColdAndWarm(session, sql, known ? "Values" : "TableScan");
    }

    @Test
    void partitionWhoseRowsAreAllDeletedIsNone() {
        String table = lake.table("v9_mor_emptied_partition");
        assertThat(Pushdowns.cold("SELECT max(site) FROM " + table)
                        .rows()
                        .getFirst()
                        .getField(0))
                .isEqualTo("north");
        assertThat(Pushdowns.cold("SELECT DISTINCT site FROM " + table).rows()).hasSize(2);
        assertThat(Pushdowns.cold("SELECT site, count(*) FROM %s WHERE site = 'west' GROUP BY site".formatted(table))
                        .rows())
                .isEmpty();
        assertThat(Pushdowns.cold("SELECT id FROM %s ORDER BY id DESC LIMIT 1".formatted(table))
                        .rows()
                        .getFirst()
                        .getField(0))
                .isEqualTo(19);
    }

    @Test
    void aRankingThatDoesNotFitInMemoryIsAScan() {
        Session.SessionBuilder small = TestLake.session().setCatalogSessionProperty("hudi", "merge_max_memory", "16kB");
        String table = lake.table("v9_mor_trips");
        // The sort keys of the first are too large, and the rows of the second.
        for (int limit : List.of(500, 2)) {
            Pushdowns.assertSameColdAndWarm(
                    small, "SELECT * FROM %s ORDER BY uuid DESC LIMIT %s".formatted(table, limit));
        }
    }
}
