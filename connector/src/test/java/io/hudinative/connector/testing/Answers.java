/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import io.hudinative.metadata.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/** A test table's answers.json, whose keys test-tables/README.md describes. */
public record Answers(JsonNode json) {
    public static Answers of(String table) {
        try {
            return new Answers(new ObjectMapper()
                    .readTree(TestTables.FOLDER
                            .resolve(table)
                            .resolve("answers.json")
                            .toFile()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What a refusal of the table must name, if it is to be refused. */
    public Optional<String> refusal() {
        return Optional.ofNullable(json.path("refuse").textValue());
    }

    public ExpectedRows snapshot() {
        return ExpectedRows.of(json.required("columns"), json.required("snapshot"));
    }

    public Optional<ExpectedRows> readOptimized() {
        return Optional.ofNullable(json.get("read_optimized"))
                .map(rows -> ExpectedRows.of(json.required("columns"), rows));
    }

    /** The entries of {@code as_of}, {@code incremental} or {@code cdc}. */
    public List<JsonNode> entries(String kind) {
        return ImmutableList.copyOf(json.path(kind));
    }

    /** The rows of an entry of {@code as_of} or {@code incremental}. */
    public ExpectedRows rows(JsonNode entry) {
        return ExpectedRows.of(
                entry.has("columns") ? entry.get("columns") : json.required("columns"), entry.required("rows"));
    }
}
