/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Maps;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestOptimizer {
    private final TestLake lake = TestLake.shared();

    @Test
    void statisticsOfACopyOnWriteTableAreItsTrueOnes() {
        MaterializedRow truth = lake.query(
                        "SELECT CAST(count(*) AS double), CAST(min(seats) AS varchar), CAST(max(seats) AS varchar), 1e0 - 1e0 * count(driver) / count(*) FROM "
                                + lake.table("v9_cow_trips"))
                .getMaterializedRows()
                .getFirst();
        Map<Optional<String>, MaterializedRow> stats = stats("v9_cow_trips");

        assertThat(stats.get(Optional.empty()).getField(4)).isEqualTo(truth.getField(0));
        assertThat(stats.get(Optional.of("seats")).getFields().subList(5, 7))
                .isEqualTo(truth.getFields().subList(1, 3));
        assertThat((double) stats.get(Optional.of("driver")).getField(3))
                .isCloseTo((double) truth.getField(3), within(1e-6));
        assertThat(stats.get(Optional.of("city")).getField(2)).isEqualTo(3.0);
    }

    @Test
    void statisticsCoverOnlyTheWantedPartitions() {
        assertThat(stats("(SELECT * FROM %s WHERE city = 'chennai')".formatted(lake.table("v9_cow_trips")))
                        .get(Optional.empty())
                        .getField(4))
                .isEqualTo(1000.0);
    }

    @Test
    void limitPlansOnlyTheSlicesThatItNeeds() {
        QueryTrace few = QueryTrace.of(
                lake.runner(),
                TestLake.session().build(),
                "SELECT * FROM %s LIMIT 5".formatted(lake.table("v9_cow_trips")));

        assertThat(few.rows()).hasSize(5);
        assertThat(few.dataFiles()).hasSize(1);
        assertThat(lake.query("SELECT uuid FROM v9_cow_trips LIMIT 2900").getRowCount())
                .isEqualTo(2900);
        assertThat(lake.query("SELECT uuid FROM %s LIMIT 160".formatted(lake.table("v9_mor_trips")))
                        .getRowCount())
                .isEqualTo(160);
        assertThat(lake.query("SELECT uuid FROM v9_cow_trips WHERE reverse(uuid) LIKE '9992%' LIMIT 1")
                        .getOnlyValue())
                .isEqualTo("trip-02999");
    }

    @ParameterizedTest
    @CsvSource({"v9_cow_trips, 2967", "v9_mor_many_pages, 3862"})
    void warmCountReadsNoData(String table, long rows) {
        String sql = "SELECT count(*) FROM " + lake.table(table);
        lake.query(sql);
        QueryTrace count = QueryTrace.of(lake.runner(), TestLake.session().build(), sql);

        assertThat(count.rows().getFirst().getField(0)).isEqualTo(rows);
        assertThat(count.dataFiles()).isEmpty();
    }

    private Map<Optional<String>, MaterializedRow> stats(String source) {
        return Maps.uniqueIndex(
                lake.query("SHOW STATS FOR " + source), row -> Optional.ofNullable((String) row.getField(0)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v8_mor_no_metadata", "v6_cow_archived", "v9_mor_bucket_log_only"})
    void rowsAreEstimatedWithoutColumnStatistics(String table) {
        TestLake shared = TestLake.shared();
        Session session = TestLake.session()
                .setCatalogSessionProperty("hudi", "column_stats_enabled", "false")
                .build();
        long rows = (long)
                shared.query("SELECT count(*) FROM " + shared.table(table)).getOnlyValue();
        assertThat((Double) shared.query(session, "SHOW STATS FOR " + table)
                        .getMaterializedRows()
                        .getLast()
                        .getField(4))
                .isBetween(rows / 3.0, rows * 3.0);
    }
}
