/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.result;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Doubles;
import io.hudinative.tools.project.CommandFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A query's result with each value as text, in which form Trino's and Spark's can be compared. */
public record Rows(List<List<String>> values) {
    public static final String NULL = "NULL";

    /** Sums of doubles depend on the order of addition, but by far less than this. */
    private static final double RELATIVE_TOLERANCE = 1e-11;

    public Rows {
        values = List.copyOf(values);
    }

    public static Rows query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            return of(result);
        }
    }

    public static Rows of(ResultSet result) throws SQLException {
        int columns = result.getMetaData().getColumnCount();
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>(columns);
            for (int column = 1; column <= columns; column++) {
                String value = Objects.requireNonNullElse(result.getString(column), NULL);
                // Spark prints an instant in UTC, and does not name the zone.
                boolean instant = result.getMetaData().getColumnType(column) == Types.TIMESTAMP_WITH_TIMEZONE;
                row.add(instant ? value.replace(" UTC", "") : value);
            }
            rows.add(row);
        }
        return new Rows(rows);
    }

    /** What Spark got for one {@code @expect} query of the scenario that wrote {@code table}. */
    public static Rows recordedBySpark(Path table, String name) throws IOException {
        Path file = recordOf(table);
        JsonNode rows = new ObjectMapper().readTree(file.toFile()).path(name);
        if (!rows.isArray()) {
            throw new CommandFailure("%s has no result named %s".formatted(file, name));
        }
        return of(rows);
    }

    /** Reads rows from a JSON array of arrays. */
    public static Rows of(JsonNode rows) {
        return new Rows(rows.valueStream()
                .map(row -> row.valueStream()
                        .map(value -> value.isNull() ? NULL : value.asText())
                        .toList())
                .toList());
    }

    /** The file of Spark's results. It is written last, so a table that has one is complete. */
    public static Path recordOf(Path table) {
        return table.resolveSibling(table.getFileName() + ".expected.json");
    }

    /** Returns whether both results hold the same rows, in any order. */
    public boolean matches(Rows other) {
        List<List<String>> left = sorted();
        List<List<String>> right = other.sorted();
        return left.size() == right.size()
                && IntStream.range(0, left.size()).allMatch(row -> sameRow(left.get(row), right.get(row)));
    }

    private List<List<String>> sorted() {
        return values.stream().sorted(Comparator.comparing(List::toString)).toList();
    }

    private static boolean sameRow(List<String> left, List<String> right) {
        return left.size() == right.size()
                && IntStream.range(0, left.size()).allMatch(column -> sameValue(left.get(column), right.get(column)));
    }

    private static boolean sameValue(String left, String right) {
        if (left.equals(right)) {
            return true;
        }
        Double leftNumber = Doubles.tryParse(left);
        Double rightNumber = Doubles.tryParse(right);
        // Integers have no point, and get no tolerance.
        return left.contains(".")
                && leftNumber != null
                && rightNumber != null
                && Math.abs(leftNumber - rightNumber) <= RELATIVE_TOLERANCE * Math.abs(leftNumber);
    }
}
