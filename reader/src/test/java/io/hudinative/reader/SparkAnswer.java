/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hudinative.metadata.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Predicate;

/**
 * The rows that Spark read from a test table, as text. Trino prints values the same way, except for times, binaries and
 * maps.
 */
record SparkAnswer(List<String> columns, List<List<String>> rows) {
    static SparkAnswer of(String table) {
        try {
            JsonNode json = new ObjectMapper()
                    .readTree(TestTables.FOLDER
                            .resolve(table)
                            .resolve("answers.json")
                            .toFile());
            return new SparkAnswer(
                    json.required("columns").findValuesAsText("name"),
                    json.required("snapshot")
                            .valueStream()
                            .map(row -> row.valueStream().map(SparkAnswer::text).toList())
                            .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String text(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().map(SparkAnswer::text).toList().toString()
                : value.asText();
    }

    SparkAnswer select(List<String> names) {
        return new SparkAnswer(
                names,
                rows.stream()
                        .map(row -> names.stream()
                                .map(columns::indexOf)
                                .map(row::get)
                                .toList())
                        .toList());
    }

    SparkAnswer where(String column, Predicate<String> test) {
        return new SparkAnswer(columns, matching(rows, column, test));
    }

    List<List<String>> matching(List<List<String>> others, String column, Predicate<String> test) {
        return others.stream()
                .filter(row -> test.test(row.get(columns.indexOf(column))))
                .toList();
    }

    void assertSameAs(List<List<String>> actual) {
        assertThat(sorted(actual)).isNotEmpty().isEqualTo(sorted(rows));
    }

    private static List<List<String>> sorted(List<List<String>> rows) {
        return rows.stream().sorted(comparing(List::toString)).toList();
    }
}
