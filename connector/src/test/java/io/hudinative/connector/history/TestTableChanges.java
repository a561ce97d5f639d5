/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static io.hudinative.connector.history.HistoryTables.call;
import static io.hudinative.connector.history.HistoryTables.commits;
import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Comparators;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.ExpectedRows;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.Retention;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestTableChanges {
    private static final Map<String, List<String>> IMAGES = Map.of(
            "i",
            List.of("", "insert"),
            "u",
            List.of("update_preimage", "update_postimage"),
            "d",
            List.of("delete", ""));

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_cdc_before", "v8_cow_cdc_key_only", "v9_cow_cdc_before_after", "v9_mor_cdc_before"})
    void capturedAndDerivedChangesAreSparks(String table) {
        Answers answers = Answers.of(lake.table(table));
        for (JsonNode range : answers.entries("cdc")) {
            ExpectedRows expected = expected(answers.snapshot().columns(), range.get("rows"));
            String from = call(
                    "table_changes",
                    table,
                    range.get("after").asText(),
                    range.get("until").asText());
            expected.assertReadFrom(TestLake.session().build(), from);
            // A meta column is in no captured image.
            String derived = "%s WHERE length(_hoodie_record_key) > 0".formatted(from);
            expected.assertReadFrom(TestLake.session().build(), derived);
            assertThat(trace(expected.select(from)).count("read.changeBytesCaptured") > 0)
                    .isEqualTo(table.contains("cow"));
            assertThat(trace(expected.select(derived)).count("read.changeBytesCaptured"))
                    .isZero();
        }
    }

    private static ExpectedRows expected(List<ExpectedRows.Column> columns, JsonNode changes) {
        List<List<JsonNode>> rows = new ArrayList<>();
        for (JsonNode change : changes) {
            for (int side = 0; side < 2; side++) {
                String type = IMAGES.get(change.get(0).asText()).get(side);
                JsonNode image = change.get(2 + side);
                if (!type.isEmpty()) {
                    rows.add(Stream.concat(
                                    Stream.of(TextNode.valueOf(type), change.get(1)),
                                    columns.stream()
                                            .map(column -> requireNonNullElse(
                                                    image.get(column.name()), NullNode.getInstance())))
                            .toList());
                }
            }
        }
        return new ExpectedRows(
                Stream.concat(
                                Stream.of("_change_type", "_commit_instant")
                                        .map(name -> new ExpectedRows.Column(name, "string")),
                                columns.stream())
                        .toList(),
                rows);
    }

    /** The differential test holds the same on generated histories. */
    @ParameterizedTest
    @MethodSource("io.hudinative.connector.history.HistoryTables#chosen")
    void aSnapshotPlusItsChangesIsTheLaterSnapshot(String table) {
        Snapshot latest = UnpackedTables.latest(lake.table(table));
        String earliest = new Retention(latest.table(), latest.timeline())
                .earliestCommit()
                .orElseThrow()
                .text();
        List<String> commits = commits(table).stream()
                .filter(commit -> commit.compareTo(earliest) >= 0)
                .toList();
        // With a pending or an overtaken commit, time travel's order is not that of the changes.
        Assumptions.assumeTrue(commits.size() > 1
                && latest.timeline().instants().stream().noneMatch(instant -> instant.write() && !instant.completed()));
        Random random = new Random(table.hashCode());
        String after = Comparators.isInOrder(commits, naturalOrder())
                ? commits.get(random.nextInt(Math.min(2, commits.size() - 1)))
                : commits.getFirst();
        String past = "%s FOR VERSION AS OF '%s'".formatted(table, after);
        MaterializedResult then = lake.query("SELECT * FROM %s LIMIT 0".formatted(past));
        MaterializedResult now = lake.query("SELECT * FROM %s LIMIT 0".formatted(table));
        String columns = IntStream.range(0, then.getTypes().size())
                .filter(index -> IntStream.range(0, now.getTypes().size())
                        .anyMatch(other -> now.getColumnNames()
                                        .get(other)
                                        .equals(then.getColumnNames().get(index))
                                && now.getTypes()
                                        .get(other)
                                        .equals(then.getTypes().get(index))))
                .mapToObj(then.getColumnNames()::get)
                .filter(name -> !name.startsWith("_hoodie")
                        && !latest.definition()
                                .history()
                                .altered(latest.definition().column(name)))
                .collect(joining("\", \"", "\"", "\""));
        Session session = TestLake.session()
                .setCatalogSessionProperty("hudi", "merge_max_memory", random.nextBoolean() ? "8kB" : "64MB")
                .build();
        assertThat(lake.query(session, """
                SELECT %1$s, sum(sign) FROM (
                    SELECT %1$s, 1 AS sign FROM %2$s
                    UNION ALL SELECT %1$s, if(_change_type IN ('insert', 'update_postimage'), 1, -1) FROM %3$s
                    UNION ALL SELECT %1$s, -1 FROM %4$s)
                GROUP BY %1$s HAVING sum(sign) <> 0
                """.formatted(columns, past, call("table_changes", table, after), table)))
                .isEmpty();
    }

    @Test
    void aLateUpdateThatLostIsNoChangeAndEachUpdateHasBothImages() {
        String from = call("table_changes", lake.table("v9_mor_event_time"), "0");
        assertThat(lake.query("""
                SELECT id FROM %s WHERE _change_type LIKE 'update%%' GROUP BY id, _commit_instant
                HAVING count(*) <> 2 OR sum(if(_change_type = 'update_postimage', ts, -ts)) < 0
                """.formatted(from))).isEmpty();
        assertThat(lake.query("SELECT DISTINCT _change_type FROM " + from).getOnlyColumn())
                .containsExactlyInAnyOrder("insert", "delete", "update_preimage", "update_postimage");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_archived", "v9_mor_archived"})
    void aRangeIsWholeOrRefused(String table) {
        List<String> refusals = new ArrayList<>();
        for (String after : commits(table)) {
            Throwable failure = catchThrowable(
                    () -> lake.query("SELECT * FROM " + call("table_changes", lake.table(table), after)));
            if (failure != null) {
                assertThat(failure).hasMessageContaining("The earliest usable instant is");
                refusals.add(after);
            }
        }
        assertThat(refusals)
                .isEqualTo(commits(table).subList(0, refusals.size()))
                .hasSizeLessThan(commits(table).size() - 1);
    }

    @Test
    void aCutChangeFileIsAnError() throws IOException {
        Path folder = lake.copy("v9_cow_cdc_before_after", "cut_changes");
        Path file;
        try (Stream<Path> files = Files.walk(folder)) {
            file = files.filter(path -> path.toString().endsWith(".cdc"))
                    .findFirst()
                    .orElseThrow();
        }
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT id FROM " + call("table_changes", "cut_changes", "0")))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContaining(file.getFileName().toString());
    }

    private QueryTrace trace(String sql) {
        return QueryTrace.of(lake.runner(), TestLake.session().build(), sql);
    }
}
