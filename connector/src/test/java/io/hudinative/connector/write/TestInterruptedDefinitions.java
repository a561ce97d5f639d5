/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Kills statements that change both a table's timeline and its hoodie.properties, at each of their last storage calls.
 * The two changes must take effect together or not at all.
 */
@Tag("slow")
final class TestInterruptedDefinitions {
    private static final int LAST_CALLS = 16;
    private static final String PLAIN = Warehouse.properties("");

    private static FaultyDisk disk;
    private static Warehouse shop;

    @BeforeAll
    static void start() throws Exception {
        disk = new FaultyDisk("redefined");
        shop = disk.shop();
    }

    @Test
    void replacedTableGetsItsOrderCommentAndOptionsWithItsRows() {
        shop.run("CREATE TABLE names COMMENT 'old' %s AS SELECT 'Ada' given, 'Byron' family".formatted(PLAIN));
        killAtLastCalls(
                "names",
                "CREATE OR REPLACE TABLE names %s AS SELECT 'Hopper' family, 'Grace' given"
                        .formatted(Warehouse.properties("", "('hoodie.parquet.compression.codec', 'gzip')")),
                () -> List.of(
                        shop.value("TABLE names"),
                        shop.value("SHOW CREATE TABLE names"),
                        shop.value(
                                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'swept' AND schema_name = 'shop' AND table_name LIKE 'name%'")),
                "ALTER TABLE names EXECUTE clean");
    }

    @Test
    void replacedViewGetsItsQuery() {
        shop.run("CREATE MATERIALIZED VIEW answer %s AS SELECT 1 n".formatted(PLAIN));
        killAtLastCalls(
                "answer",
                "CREATE OR REPLACE MATERIALIZED VIEW answer %s AS SELECT 2 n".formatted(PLAIN),
                () -> List.of(
                        shop.value("TABLE answer"),
                        shop.value(
                                "SELECT definition FROM system.metadata.materialized_views WHERE catalog_name = 'swept' AND schema_name = 'shop'")),
                "REFRESH MATERIALIZED VIEW answer");
    }

    @Test
    void removedCommentOfAColumnStaysAway() {
        shop.run("CREATE TABLE noted (id bigint COMMENT 'old') " + PLAIN);
        killAtLastCalls(
                "noted",
                "COMMENT ON COLUMN noted.id IS NULL",
                () -> List.of(shop.value("SHOW CREATE TABLE noted")),
                "INSERT INTO noted VALUES 1");
    }

    @Test
    void addedColumnIsIndexed() {
        shop.run("CREATE TABLE grown (id bigint) " + PLAIN);
        killAtLastCalls(
                "grown",
                "ALTER TABLE grown ADD COLUMN amount bigint",
                () -> TableState.of(shop, "grown").columns().stream()
                        .map(column ->
                                column + " " + shop.statisticsColumns("grown").contains(column))
                        .toList(),
                "ALTER TABLE grown EXECUTE clean");
    }

    /** @param nextWrite recovers, and does not change what {@code state} shows */
    private static void killAtLastCalls(String table, String sql, Supplier<List<String>> state, String nextWrite) {
        String folder = "east/shop/" + table;
        Runnable reset = disk.save(folder);
        List<String> before = state.get();
        Fault count = Fault.none();
        disk.run(sql, count);
        List<String> after = state.get();
        Set<List<String>> seen = new HashSet<>();
        for (int call = count.calls(true) - LAST_CALLS; call < count.calls(true); call++) {
            reset.run();
            Optional<String> error = Fault.at(call, true).attempt(disk, sql);
            List<String> left = state.get();
            assertThat(left)
                    .as("after a kill at call %s, which gave %s", call, error)
                    .isIn(error.isEmpty() ? List.of(after) : List.of(before, after));
            seen.add(left);
            disk.letTimePass(folder);
            shop.run(nextWrite);
            assertThat(state.get()).as("after recovery from call %s", call).isEqualTo(left);
            assertThat(shop.snapshot(table).properties().values().keySet())
                    .noneMatch(key -> key.startsWith("trino.staged."));
        }
        assertThat(seen).containsExactlyInAnyOrder(before, after);
    }
}
