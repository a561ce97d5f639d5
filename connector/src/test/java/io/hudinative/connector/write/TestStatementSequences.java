/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.metadata.index.MetadataKeys;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.trino.testing.QueryFailedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs seeded sequences of writes, changes of columns and procedures, as faults in statistics show only some statements
 * after their cause. {@code -Dsequence.count=100} runs more of them, from {@code -Dsequence.seed} on.
 */
@Tag("slow")
final class TestStatementSequences {
    private static final Warehouse SHOP = Warehouse.of("sequences", Map.of());
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final List<String> CITIES = List.of("oslo", "lima", "pune");
    private static final int STEPS = 25;

    static IntStream seeds() {
        int first = Integer.getInteger("sequence.seed", 0);
        return IntStream.range(first, first + Integer.getInteger("sequence.count", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rowsAndStatisticsStayRight(int seed) {
        Sequence sequence = new Sequence(seed);
        for (int step = 0; step < STEPS; step++) {
            assertThatCode(sequence::step)
                    .as(() -> String.join(";\n", sequence.statements))
                    .doesNotThrowAnyException();
        }
    }

    private static final class Sequence {
        private final Random random;
        private final String table;
        private final String layout;
        private final List<String> statements = new ArrayList<>();
        private final Map<String, TableState> statesByCommit = new LinkedHashMap<>();
        private TableState state;

        Sequence(int seed) {
            random = new Random(seed * 0x9E3779B97F4A7C15L);
            table = "t" + seed;
            layout = Warehouse.properties(
                    "table_type = '%s', primary_key = ARRAY['id'], partitioned_by = ARRAY['city']"
                            .formatted(seed % 2 == 0 ? "COPY_ON_WRITE" : "MERGE_ON_READ"),
                    "('hoodie.schema.on.read.enable', '%s')".formatted(seed % 4 >= 2),
                    "('hoodie.metadata.record.index.min.filegroup.count', '1')",
                    "('hoodie.metadata.compact.max.delta.commits', '%s')".formatted(pick(List.of(4, 100))));
            run(
                    SHOP,
                    "CREATE TABLE %s %s AS SELECT * FROM (VALUES (0, 1, 2, 'oslo'), (1, 3, 4, 'lima')) t (id, a, b, city)"
                            .formatted(table, layout));
        }

        void step() {
            List<String> present =
                    NAMES.stream().filter(state.columns()::contains).toList();
            List<String> absent =
                    NAMES.stream().filter(name -> !present.contains(name)).toList();
            String alter = "ALTER TABLE " + table;
            String key = "id = " + random.nextInt(6);
            switch (random.nextInt(16)) {
                case 0, 1, 2 -> run(SHOP, insertion());
                case 3 -> run(SHOP.with("insert_mode", "OVERWRITE"), insertion());
                case 4 -> run(SHOP, "UPDATE %s SET %s = %s WHERE %s".formatted(table, pick(present), value(), key));
                case 5 -> run(SHOP, "UPDATE %s SET city = '%s' WHERE %s".formatted(table, pick(CITIES), key));
                case 6 ->
                    run(
                            SHOP,
                            random.nextInt(6) == 0
                                    ? "TRUNCATE TABLE " + table
                                    : "DELETE FROM %s WHERE %s".formatted(table, key));
                case 7 ->
                    run(
                            SHOP,
                            present.size() > 1
                                    ? alter + " DROP COLUMN " + pick(present)
                                    : alter + " ADD COLUMN " + pick(absent) + " integer");
                case 8, 9 ->
                    run(
                            SHOP,
                            absent.isEmpty()
                                    ? alter + " ALTER COLUMN " + pick(present) + " SET DATA TYPE bigint"
                                    : alter
                                            + pick(List.of(
                                                            " RENAME COLUMN " + pick(present) + " TO %s",
                                                            " ADD COLUMN %s integer"))
                                                    .formatted(pick(absent)));
                case 10 ->
                    run(
                            SHOP,
                            "CREATE OR REPLACE TABLE %s %s AS SELECT id, CAST(%s AS %s) AS %s, city FROM %1$s"
                                    .formatted(
                                            table,
                                            layout,
                                            pick(present),
                                            pick(List.of("integer", "bigint")),
                                            pick(NAMES)));
                case 11, 12, 13 ->
                    keepRows(alter + " EXECUTE "
                            + pick(List.of(
                                    "compact",
                                    "optimize",
                                    "clean(retained_commits => 2)",
                                    "purge_history",
                                    "create_index('column_stats')",
                                    "create_index('record_index')")));
                default -> rollBack();
            }
            SHOP.isValid(table);
            NAMES.stream().filter(state.columns()::contains).forEach(this::checkColumn);
        }

        private String insertion() {
            return "INSERT INTO %s VALUES (%s)"
                    .formatted(
                            table,
                            state.columns().stream()
                                    .map(column -> switch (column) {
                                        case "id" -> Integer.toString(random.nextInt(6));
                                        case "city" -> "'" + pick(CITIES) + "'";
                                        default -> value();
                                    })
                                    .collect(joining(", ")));
        }

        private void keepRows(String sql) {
            TableState before = state;
            run(SHOP, sql);
            assertThat(state).isEqualTo(before);
        }

        private void rollBack() {
            List<String> commits = List.copyOf(statesByCommit.keySet());
            String commit = commits.get(Math.max(0, commits.size() - 2 - random.nextInt(3)));
            TableState then = statesByCommit.get(commit);
            if (run(SHOP, "ALTER TABLE %s EXECUTE rollback_to_instant('%s')".formatted(table, commit))) {
                assertThat(state).isEqualTo(then);
                statesByCommit.keySet().removeIf(later -> later.compareTo(commit) > 0);
            }
        }

        /** Returns false for a rollback to cleaned files, and for an overwrite that meets its key in another partition. */
        private boolean run(Warehouse shop, String sql) {
            statements.add(sql);
            try {
                shop.run(sql);
            } catch (QueryFailedException e) {
                assertThat(e.getMessage())
                        .containsPattern(sql.contains("rollback") ? "clean|active timeline" : "already has.*key");
                assertThat(TableState.of(SHOP, table)).isEqualTo(state);
                return false;
            }
            state = TableState.of(SHOP, table);
            statesByCommit.put(SHOP.lastCommit(table), state);
            return true;
        }

        /** Spark skips a partition whose range lacks the wanted value, or that has no range while another partition has one. */
        private void checkColumn(String column) {
            Map<String, Optional<Range<Long>>> ranges = partitionRanges(column);
            List<String> values = new ArrayList<>();
            for (String row : state.rows()) {
                List<String> fields = Splitter.on(' ').splitToList(row);
                String partition = "city=" + fields.get(state.columns().indexOf("city"));
                String value = fields.get(state.columns().indexOf(column));
                assertThat(ranges).as("the ranges of " + column).containsKey(partition);
                if (!value.equals("null")) {
                    values.add(value);
                    assertThat(ranges.get(partition))
                            .as("the range of %s in %s", column, partition)
                            .hasValueSatisfying(range -> assertThat(range.contains(Long.valueOf(value)))
                                    .isTrue());
                }
            }
            List<Long> sorted = values.stream().map(Long::valueOf).sorted().toList();
            assertThat(SHOP.value("SELECT count(%s), max(%1$s) FROM %s".formatted(column, table)))
                    .isEqualTo(sorted.size() + " " + (sorted.isEmpty() ? null : sorted.getLast()));
            if (!values.isEmpty()) {
                String wanted = pick(values);
                assertThat(SHOP.with("partition_stats_enabled", "true")
                                .rows("SELECT %1$s FROM %2$s WHERE %1$s = %3$s".formatted(column, table, wanted)))
                        .isEqualTo(values.stream().filter(wanted::equals).toList());
            }
        }

        private Map<String, Optional<Range<Long>>> partitionRanges(String column) {
            MetadataTable metadata =
                    SHOP.snapshot(table).index(PartitionStatsIndex.PARTITION).orElseThrow();
            Map<String, Optional<Range<Long>>> ranges = new HashMap<>();
            // No writes overlap here, so each record replaces the older ones.
            metadata.<AvroValue>scan(
                            metadata.shards(PartitionStatsIndex.PARTITION),
                            List.of(MetadataKeys.column(column)),
                            (_, record) -> record.field("ColumnStatsMetadata"))
                    .values()
                    .forEach(record -> ranges.put(
                            record.field("fileName").asString(),
                            Optional.of(record)
                                    .filter(_ -> !record.field("minValue").isNull())
                                    .map(_ -> Range.closed(
                                            record.field("minValue")
                                                    .field("value")
                                                    .asLong(0),
                                            record.field("maxValue")
                                                    .field("value")
                                                    .asLong(0)))));
            return ranges;
        }

        private String value() {
            return random.nextInt(5) == 0 ? "NULL" : Integer.toString(random.nextInt(1000));
        }

        private <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }
}
