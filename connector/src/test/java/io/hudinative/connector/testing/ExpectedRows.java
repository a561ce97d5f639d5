/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.trino.Session;
import io.trino.spi.type.Type;
import io.trino.testing.MaterializedResult;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of an answers.json, to compare with those of a query. */
public record ExpectedRows(List<Column> columns, List<List<JsonNode>> rows) {
    /** The type is in Spark's words. */
    public record Column(String name, String type) {
        public String quoted() {
            return '"' + name + '"';
        }
    }

    static ExpectedRows of(JsonNode columns, JsonNode rows) {
        return new ExpectedRows(
                columns.valueStream()
                        .map(column -> new Column(
                                column.required("name").asText(),
                                column.required("type").asText()))
                        .toList(),
                rows.valueStream().map(row -> row.valueStream().toList()).toList());
    }

    /** A query for these columns. {@code from} may go on with {@code FOR VERSION} or {@code WHERE}. */
    public String select(String from) {
        return "SELECT %s FROM %s"
                .formatted(columns.stream().map(Column::quoted).collect(joining(", ")), from);
    }

    public ExpectedRows project(String... names) {
        List<Integer> indexes = Stream.of(names).map(this::indexOf).toList();
        return new ExpectedRows(
                indexes.stream().map(columns::get).toList(),
                rows.stream()
                        .map(row -> indexes.stream().map(row::get).toList())
                        .toList());
    }

    public ExpectedRows where(String column, Predicate<JsonNode> condition) {
        int index = indexOf(column);
        return new ExpectedRows(
                columns,
                rows.stream().filter(row -> condition.test(row.get(index))).toList());
    }

    /** Runs {@link #select} and compares. */
    public void assertReadFrom(Session session, String from) {
        assertMatch(select(from), TestLake.shared().query(session, select(from)));
    }

    /** The result has these columns, of matching types, and these rows in any order. */
    public void assertMatch(String description, MaterializedResult result) {
        List<Type> types = result.getTypes();
        assertThat(types.stream().map(SparkValues::typeName))
                .as(description)
                .containsExactlyElementsOf(columns.stream()
                        .map(column -> SparkValues.typeName(column.type()))
                        .toList());
        List<String> actual = result.getMaterializedRows().stream()
                .map(row -> text(
                        types.size(),
                        index -> SparkValues.text(SparkValues.toJson(row.getField(index)), types.get(index))))
                .sorted()
                .toList();
        List<String> expected = rows.stream()
                .map(row -> text(types.size(), index -> SparkValues.text(row.get(index), types.get(index))))
                .sorted()
                .toList();
        // The comparison in any order takes quadratic time, so it runs only to word a failure.
        if (!actual.equals(expected)) {
            assertThat(actual).as(description).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    private static String text(int size, IntFunction<String> value) {
        return IntStream.range(0, size).mapToObj(value).collect(joining(", ", "(", ")"));
    }

    private int indexOf(String name) {
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No column " + name));
    }
}
