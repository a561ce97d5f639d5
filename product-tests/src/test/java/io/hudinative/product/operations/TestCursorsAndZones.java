/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(OperationsLake.Shared.class)
final class TestCursorsAndZones {
    private static final Pattern EARLIEST = Pattern.compile("earliest usable instant is (\\d+)");

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_overlapping_writes", "v9_mor_archived", "v6_cow_archived"})
    void snapshotAtACursorAndTheChangesAfterItAddUpToThePresent(String name, OperationsLake lake) throws Exception {
        String table = lake.table(name);
        List<String> cursors = lake.column(
                "hudi", "SELECT cursor FROM \"%s$timeline\" WHERE cursor IS NOT NULL ORDER BY 1".formatted(table));
        for (String cursor : cursors.subList(Math.max(0, cursors.size() - 3), cursors.size())) {
            Multiset<String> rows = HashMultiset.create(lake.column(
                    "hudi", "SELECT _hoodie_commit_seqno FROM %s FOR VERSION AS OF '%s'".formatted(table, cursor)));
            for (List<String> change : lake.query("hudi", """
                    SELECT _hoodie_commit_seqno, _change_type IN ('insert', 'update_postimage'), _commit_cursor
                    FROM TABLE(system.table_changes(schema_name => 'lake', table_name => '%s', after_instant => '%s', include_cursor => true))
                    ORDER BY 3""".formatted(table, cursor))) {
                assertThat(change.get(2)).isIn(cursors).isGreaterThan(cursor);
                assertThat(change.get(1).equals("true") ? rows.add(change.getFirst()) : rows.remove(change.getFirst()))
                        .isTrue();
            }
            assertThat(rows)
                    .containsExactlyInAnyOrderElementsOf(
                            lake.column("hudi", "SELECT _hoodie_commit_seqno FROM " + table));
        }
    }

    @Test
    void cursorIsReadWhileAnEarlierWriteIsPending(OperationsLake lake) throws Exception {
        String table = lake.table("v9_mor_overlapping_writes");
        // The write that began first and completed last, and the one that overtook it.
        List<String> race = lake.query("hudi", """
                SELECT slow.timestamp, slow.completion_timestamp, quick.timestamp, quick.cursor FROM "%1$s$timeline" slow, "%1$s$timeline" quick
                WHERE slow.timestamp < quick.timestamp AND slow.cursor > quick.cursor ORDER BY 2 DESC, 4 DESC""".formatted(table)).getFirst();
        Path folder = lake.unpack(table, "main/lake/overtaken");
        Files.delete(folder.resolve(".hoodie/timeline/%s_%s.deltacommit".formatted(race.get(0), race.get(1))));

        String sql = "SELECT * FROM %s FOR VERSION AS OF '%s'";
        assertThatThrownBy(() -> lake.query("hudi", sql.formatted("overtaken", race.get(2))))
                .hasMessageContaining("is still pending");
        assertThat(lake.query("hudi", sql.formatted("overtaken", race.get(3))))
                .containsExactlyInAnyOrderElementsOf(lake.query("hudi", sql.formatted(table, race.get(3))));
        assertThatThrownBy(() -> lake.query("hudi", sql.formatted(table, "1_" + race.get(2))))
                .hasMessageContaining("has no such commit");
    }

    @Test
    void earliestUsableInstantSkipsNoCommit(OperationsLake lake) throws Exception {
        String sql = "SELECT count(*) FROM TABLE(system.table_changes('lake', '" + lake.table("v9_mor_archived")
                + "', '%s'))";
        Matcher advice = EARLIEST.matcher(
                catchThrowable(() -> lake.query("hudi", sql.replace("%s", "0"))).getMessage());
        assertThat(advice.find()).isTrue();
        assertThat(lake.value("hudi", sql.replace("%s", advice.group(1)))).isEqualTo("24");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_archived", "v6_cow_archived"})
    void feedOfATableThatWasNeverCleanedStartsBeforeItsFirstActiveCommit(String name, OperationsLake lake)
            throws Exception {
        Path folder = lake.unpack(name, "main/lake/uncleaned_" + name);
        try (Stream<Path> files = Files.walk(folder.resolve(".hoodie"), 2)) {
            for (Path clean : files.filter(file -> file.getFileName().toString().contains(".clean"))
                    .toList()) {
                Files.delete(clean);
            }
        }
        Throwable refusal = catchThrowable(() -> lake.query(
                "hudi", "SELECT * FROM TABLE(system.table_changes('lake', 'uncleaned_%s', '0'))".formatted(name)));
        Matcher advice = EARLIEST.matcher(refusal.getMessage());
        assertThat(advice.find()).isTrue();
        assertThat(advice.group(1))
                .isLessThan(lake.value("hudi", "SELECT min(timestamp) FROM \"uncleaned_%s$timeline\"".formatted(name)));
    }

    @Test
    void instantsHaveAZoneAtAnyDepthAndLocalTimestampsHaveNone(OperationsLake lake) throws Exception {
        assertThat(lake.query(
                                "hudi",
                                "SELECT typeof(tstz), typeof(ntz) FROM %s LIMIT 1"
                                        .formatted(lake.table("v9_mor_types")))
                        .getFirst())
                .containsExactly("timestamp(6) with time zone", "timestamp(6)");
        assertThat(lake.value(
                        "hudi", "SELECT typeof(utc_millis) FROM %s LIMIT 1".formatted(lake.table("v9_mor_time_types"))))
                .isEqualTo("timestamp(3) with time zone");
        String nested =
                "SELECT concat_ws(' ', k, CAST(CAST(v.at AS timestamp(6)) AS varchar)) FROM %s, UNNEST(map_entries(deep)) entry(k, v)"
                        .formatted(lake.table("v9_mor_nested"));
        assertThat(lake.value("hudi", "SELECT typeof(deep) FROM v9_mor_nested LIMIT 1"))
                .contains("with time zone");
        assertThat(lake.column("hudi", nested))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(lake.column("zoneless", nested));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "America/New_York", "Asia/Tokyo"})
    void filterOnAnInstantCountsTheSameRowsInEveryZoneAndPrunes(String zone, OperationsLake lake) throws Exception {
        String setZone = "SET TIME ZONE '%s'".formatted(zone);
        String sql =
                "SELECT count(*), CAST(max(seen) AS varchar) FROM %s WHERE seen > TIMESTAMP '2026-01-22 09:00:00 Asia/Tokyo'"
                        .formatted(lake.table("v9_cow_row_group_stats"));
        assertThat(lake.query("hudi", setZone, sql).getFirst()).containsExactly("95", "2026-01-25 23:00:00.000000 UTC");
        assertThat(lake.value("hudi", setZone, "EXPLAIN ANALYZE VERBOSE " + sql))
                .containsPattern("plan.slicesSelected'? = \\D*1\\D");
        assertThat(lake.value("hudi", setZone, "SELECT CAST(max(seen) AS varchar) FROM v9_cow_row_group_stats"))
                .isEqualTo("2026-01-25 23:00:00.000000 UTC");
        assertThat(lake.value("hudi", setZone, "SELECT id FROM v9_cow_row_group_stats ORDER BY seen DESC LIMIT 1"))
                .isEqualTo("599");
        assertThat(
                        lake.value(
                                "hudi",
                                setZone,
                                "SELECT count(*) FROM v9_cow_row_group_stats a JOIN v9_cow_row_group_stats b USING (seen) WHERE b.id < 3"))
                .isEqualTo("3");
    }
}
