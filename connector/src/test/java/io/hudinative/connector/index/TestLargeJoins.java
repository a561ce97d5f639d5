/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.reader.SliceReader;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Joins whose keys the record index does not place, so that the workers find them from their filter. */
final class TestLargeJoins {
    private static final String SEARCHED = "read." + SliceReader.FILES_SEARCHED;
    private static final Session UNPLACED = join().build();
    private static final Session UNFILTERED =
            join().setSystemProperty("enable_dynamic_filtering", "false").build();

    private final TestLake lake = TestLake.shared();

    private static Session.SessionBuilder join() {
        return TestLake.session()
                .setSystemProperty("join_reordering_strategy", "NONE")
                .setSystemProperty("join_distribution_type", "BROADCAST");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v9_mor_trips              | uuid                   | CAST(n AS varchar)
            v9_mor_trips_no_positions | uuid                   | CAST(n AS varchar)
            v9_cow_trips              | uuid                   | CAST(n AS varchar)
            v9_mor_many_pages         | id                     | CAST(n AS varchar)
            v9_mor_event_time         | id                     | CAST(n AS integer)
            v9_mor_partial_merge      | id                     | CAST(n AS integer)
            v9_mor_schema_on_read     | id                     | CAST(n AS integer)
            v9_mor_own_keygen         | id                     | CAST(n AS integer)
            v8_cow_both_key_encodings | id                     | CAST(n AS integer)
            v9_mor_composite_key      | a, b                   | CAST(n AS varchar), NULL
            v9_mor_typed_keys         | day, seen, price, open | date(from_unixtime(n * 86400)), NULL, NULL, NULL
            """)
    void giveTheRowsOfAScanBeforeAndAfterTheFilesAreMapped(String table, String key, String absentKey) {
        String copy = "joined_" + table;
        lake.copy(table, copy);
        // The absent keys make them more than a split carries.
        String sql = """
                SELECT * FROM %1$s JOIN (
                    SELECT %2$s FROM (SELECT *, row_number() OVER (ORDER BY %2$s) AS place FROM %1$s) WHERE place %% 3 = 1
                    UNION ALL SELECT %3$s FROM UNNEST(sequence(100000, 109000, 2)) absent(n))
                USING (%2$s)""".formatted(copy, key, absentKey);
        MaterializedResult expected = lake.query(UNFILTERED, sql);
        assertThat(expected).isNotEmpty();

        assertThat(lake.query(UNPLACED, sql)).containsExactlyInAnyOrderElementsOf(expected);
        QueryTrace again = QueryTrace.of(lake.runner(), UNPLACED, sql);

        assertThat(again.rows()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(again.count(SEARCHED)).isPositive();
    }

    @Test
    void openNoMappedFileThatLacksTheKeys() {
        lake.copy("v9_mor_trips", "joined_absent");
        String key = (String)
                lake.query("SELECT min(uuid) FROM joined_absent WHERE ts = 100").getOnlyValue();
        // More absent keys than a split carries, which lie between those of every file.
        String sql = """
            SELECT uuid, rider FROM joined_absent JOIN (
                SELECT if(sequential_number = 0, '%s', format('trip-%%05d-%%d', sequential_number %% 2000, sequential_number)) AS wanted
                FROM TABLE(sequence(0, 20000))) ON uuid = wanted""".formatted(key);
        Session session = join().build();
        QueryTrace first = QueryTrace.of(lake.runner(), session, sql);
        lake.query(session, sql);

        QueryTrace mapped = QueryTrace.of(lake.runner(), session, sql);

        assertThat(first.dataFiles())
                .filteredOn(file -> file.endsWith(".parquet"))
                .hasSize(15);
        assertThat(mapped.dataFiles()).hasSize(1);
        assertThat(mapped.rows())
                .isEqualTo(first.rows())
                .extracting(row -> row.getField(0))
                .containsExactly(key);
    }
}
