/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.trino.testing.MaterializedRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What statistics and summaries answer, against the engine's own aggregation and sorting of a plain scan. */
@Tag("slow")
final class TestAggregatesOnEveryTable {
    private static final String AGGREGATED = "aggregated to";
    private static final String RANKED = "top \\d+ by";
    private static final String ANY_PLAN = "Output";
    private static final String SPELLED_BY_PATHS = ".*_(trips|event_time|odd_partitions|emptied_partition)";
    private static final int QUICK_SHARE = 70;
    private static final int COLUMNS_PER_TABLE = 3;
    private static final List<String> ORDERS = List.of("ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS FIRST");

    private final TestLake lake = TestLake.shared();

    private static Stream<String> tables(boolean quick) {
        List<String> all = TestTables.names().stream()
                .filter(name -> Answers.of(name).refusal().isEmpty())
                .toList();
        return all.stream()
                .filter(name -> quick
                        == (all.indexOf(name) % QUICK_SHARE == 0
                                || name.matches(".*(_stats|odd_partitions|emptied_partition)")));
    }

    static Stream<String> someTables() {
        return tables(true);
    }

    static Stream<String> otherTables() {
        return tables(false);
    }

    @ParameterizedTest
    @MethodSource("otherTables")
    void onTheOtherTables(String table) {
        agreeWithAPlainScan(table);
    }

    @ParameterizedTest
    @MethodSource("someTables")
    void agreeWithAPlainScan(String name) {
        String table = lake.table(name);
        Random random = new Random(name.hashCode());
        List<MaterializedRow> described = lake.query("DESCRIBE " + table).getMaterializedRows().stream()
                .filter(row -> !((String) row.getField(1)).matches("(array|map|row|variant).*"))
                .toList();
        List<String> columns = new ArrayList<>(
                names(described.stream().filter(row -> !((String) row.getField(0)).startsWith("_hoodie"))));
        Collections.shuffle(columns, random);
        List<String> keys =
                names(described.stream().filter(row -> row.getField(2).equals("partition key")));

        assertPushed(
                AGGREGATED,
                columns.stream()
                        .map(column -> "count(@), min(@), max(@)".replace("@", column))
                        .collect(joining(", ", "SELECT count(*), ", " FROM " + table)));
        for (String column : Iterables.limit(columns, name.endsWith("_stats") ? columns.size() : COLUMNS_PER_TABLE)) {
            assertPushed(AGGREGATED, "SELECT min(%1$s), max(%1$s) FROM %2$s".formatted(column, table));
            assertPushed(AGGREGATED, "SELECT count(%s) FROM %s".formatted(column, table));
            assertPushed(
                    RANKED,
                    "SELECT %s FROM %s ORDER BY 1 %s LIMIT %s"
                            .formatted(
                                    column, table, ORDERS.get(random.nextInt(ORDERS.size())), 1 + random.nextInt(5)));
        }
        assertPushed(
                RANKED,
                "SELECT %s FROM %s ORDER BY %s LIMIT 4"
                        .formatted(
                                String.join(", ", columns),
                                table,
                                String.join(" DESC, ", Iterables.concat(keys, columns))));
        if (keys.isEmpty()) {
            return;
        }
        // Groups and filters are taken over only where the paths spell the values, which a timestamp's folder does not.
        boolean spelled = Pushdowns.plan(
                        TestLake.session().build(),
                        "SELECT DISTINCT %s FROM %s".formatted(String.join(", ", keys), table))
                .contains(AGGREGATED);
        assertThat(spelled || !name.matches(SPELLED_BY_PATHS))
                .as("groups are pushed down")
                .isTrue();
        String aggregated = spelled ? AGGREGATED : ANY_PLAN;
        assertPushed(aggregated, "SELECT DISTINCT %s FROM %s".formatted(String.join(", ", keys), table));
        assertPushed(
                aggregated,
                "SELECT %1$s, count(*), count(%1$s), max(%2$s) FROM %3$s GROUP BY 1"
                        .formatted(keys.getLast(), columns.getFirst(), table));
        assertPushed(
                aggregated,
                "SELECT count(*), min(%s) FROM %s WHERE %s IS NOT NULL"
                        .formatted(columns.getLast(), table, keys.getFirst()));
        assertPushed(
                spelled ? RANKED : ANY_PLAN,
                "SELECT %s FROM %s WHERE %s IS NULL ORDER BY 1 LIMIT 2"
                        .formatted(columns.getLast(), table, keys.getFirst()));
    }

    private static void assertPushed(String inPlan, String sql) {
        Pushdowns.assertSameColdAndWarm(TestLake.session(), sql, inPlan);
    }

    private static List<String> names(Stream<MaterializedRow> columns) {
        return columns.map(row -> "\"" + row.getField(0) + "\"").toList();
    }
}
