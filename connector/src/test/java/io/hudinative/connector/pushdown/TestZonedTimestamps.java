/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.MaterializedRow;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Instants have a time zone by default. The table's three files hold 200 hours each, from 2026-01-01 00:00 UTC. */
final class TestZonedTimestamps {
    private static final TestLake LAKE = TestLake.shared();
    private static final String TABLE = "v9_cow_row_group_stats";

    @BeforeAll
    static void addCatalog() {
        LAKE.table(TABLE);
        LAKE.addCatalog("zoneless", Map.of("hudi.zoned-timestamps", "false"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/Los_Angeles"})
    void comparisonWithAnInstantIsTheSameInEveryZone(String zone) {
        String sql = "SELECT count(*) FROM %s WHERE seen < TIMESTAMP '2026-01-01 20:00:00 UTC'".formatted(TABLE);
        assertThat(LAKE.query(in(zone).build(), sql).getOnlyValue()).isEqualTo(20L);
    }

    /** The constants of a catalog without zones are in UTC, so both catalogs are asked the same. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "date_trunc('day', seen) >= TIMESTAMP '2026-01-22 00:00:00'",
                "date_trunc('day', seen) > DATE '2026-01-21'",
                "date_trunc('DAY', seen) = DATE '2026-01-10'",
                "date_trunc('hour', seen) < TIMESTAMP '2026-01-11 10:00:00'",
                "date_trunc('hour', seen) <= TIMESTAMP '2026-01-11 09:59:59'",
                "date_trunc('week', seen) BETWEEN DATE '2025-12-01' AND DATE '2026-01-04'",
                "date_trunc('month', seen) > DATE '2026-01-01'",
                "date_trunc('quarter', seen) < DATE '2026-01-01'",
                "date_trunc('year', seen) IS NOT DISTINCT FROM DATE '2025-01-01'",
                "year(seen) = 2025",
                "year(seen) <> 2026",
                "year(seen) IN (2024, 2025, 2027)",
                "extract(YEAR FROM seen) > 2026",
                "CAST(seen AS date) = DATE '2025-12-31'",
                "CAST(seen AS date) < DATE '2026-01-01'",
                "date(seen) = DATE '2026-01-10'",
            })
    void filtersPruneAsMuchAsWithoutZones(String condition) {
        String sql = "SELECT id FROM %s.lake.%s WHERE %s";
        QueryTrace zoned = Pushdowns.assertSameColdAndWarm(in("UTC"), sql.formatted("hudi", TABLE, condition));
        QueryTrace zoneless =
                QueryTrace.of(LAKE.runner(), in("UTC").build(), sql.formatted("zoneless", TABLE, condition));
        assertThat(zoned.rows()).containsExactlyInAnyOrderElementsOf(zoneless.rows());
        assertThat(zoned.count("plan.slicesSelected"))
                .isLessThan(3)
                .isLessThanOrEqualTo(zoneless.count("plan.slicesSelected"));
    }

    @Test
    void calendarFiltersLoseNoRowInAnyZone() {
        Random random = new Random(1);
        List<String> zones = List.of("UTC", "Pacific/Kiritimati", "America/Los_Angeles", "+05:45");
        List<String> units =
                List.of("millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year");
        List<String> operators = List.of("=", "<", "<=", ">", ">=", "<>");
        for (int round = 0; round < 36; round++) {
            String zone = zones.get(random.nextInt(zones.size()));
            String truncated =
                    "date_trunc('%s', %%s AT TIME ZONE '%s')".formatted(units.get(round % units.size()), zone);
            // The first and last times of the files, where a wrong bound loses a whole file.
            String edge = List.of("01 00", "11 09", "11 10", "25 23").get(random.nextInt(4));
            String constant = "TIMESTAMP '2026-01-%s:00:00 UTC'".formatted(edge);
            String subject =
                    List.of("%s", "year(%s)", "date(%s)").get(random.nextInt(3)).formatted(truncated);
            Pushdowns.assertSameColdAndWarm(
                    in(zones.get(random.nextInt(zones.size()))),
                    "SELECT count(*) FROM %s WHERE %s %s %s"
                            .formatted(
                                    TABLE,
                                    subject.formatted("seen"),
                                    operators.get(random.nextInt(operators.size())),
                                    subject.formatted(constant)),
                    // Some of these conditions hold for every time, and so prune nothing.
                    "Output");
        }
    }

    @Test
    void statisticsHaveTheRangeOfAnInstant() {
        MaterializedRow seen = LAKE.query("SHOW STATS FOR (SELECT seen FROM %s)".formatted(TABLE))
                .getMaterializedRows()
                .getFirst();
        assertThat(seen.getFields()).endsWith(0.0, null, "2026-01-01 00:00:00.000 UTC", "2026-01-25 23:00:00.000 UTC");
    }

    private static Session.SessionBuilder in(String zone) {
        return TestLake.session().setTimeZoneKey(TimeZoneKey.getTimeZoneKey(zone));
    }
}
