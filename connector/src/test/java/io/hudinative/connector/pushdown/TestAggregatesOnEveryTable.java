/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static java.util.stream.Collectors.joining;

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
final class TestAggregatesOnEveryTable {
    private static final int QUICK_SHARE = 20;
    private static final int COLUMNS_PER_TABLE = 3;
    private static final List<String> ORDERS = List.of("ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS FIRST");

    private final TestLake lake = TestLake.shared();

    private static Stream<String> tables(boolean quick) {
        List<String> all = TestTables.names().stream()
                .filter(name -> Answers.of(name).refusal().isEmpty())
                .toList();
        return all.stream()
                .filter(name ->
                        quick == (all.indexOf(name) % QUICK_SHARE == 0 || name.matches(".*(_stats|odd_partitions)")));
    }

    static Stream<String> someTables() {
        return tables(true);
    }

    static Stream<String> otherTables() {
        return tables(false);
    }

    @Tag("slow")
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

        List<String> queries = new ArrayList<>();
        queries.add(columns.stream()
                .map(column -> "count(@), min(@), max(@)".replace("@", column))
                .collect(joining(", ", "SELECT count(*), ", " FROM " + table)));
        for (String column : Iterables.limit(columns, name.endsWith("_stats") ? columns.size() : COLUMNS_PER_TABLE)) {
            queries.add("SELECT min(%1$s), max(%1$s) FROM %2$s".formatted(column, table));
            queries.add("SELECT count(%s) FROM %s".formatted(column, table));
            queries.add("SELECT %s FROM %s ORDER BY 1 %s LIMIT %s"
                    .formatted(column, table, ORDERS.get(random.nextInt(ORDERS.size())), 1 + random.nextInt(5)));
        }
        queries.add("SELECT %s FROM %s ORDER BY %s LIMIT 4"
                .formatted(String.join(", ", columns), table, String.join(" DESC, ", Iterables.concat(keys, columns))));
        if (!keys.isEmpty()) {
            String list = String.join(", ", keys);
            queries.add("SELECT DISTINCT %s FROM %s".formatted(list, table));
            queries.add("SELECT %1$s, count(*), count(%1$s), max(%2$s) FROM %3$s GROUP BY 1"
                    .formatted(keys.getLast(), columns.getFirst(), table));
            queries.add("SELECT count(*), min(%s) FROM %s WHERE %s IS NOT NULL"
                    .formatted(columns.getLast(), table, keys.getFirst()));
            queries.add("SELECT %s FROM %s WHERE %s IS NULL ORDER BY 1 LIMIT 2"
                    .formatted(columns.getLast(), table, keys.getFirst()));
        }
        queries.forEach(sql -> Pushdowns.assertSameColdAndWarm(TestLake.session(), sql));
    }

    private static List<String> names(Stream<MaterializedRow> columns) {
        return columns.map(row -> "\"" + row.getField(0) + "\"").toList();
    }
}
