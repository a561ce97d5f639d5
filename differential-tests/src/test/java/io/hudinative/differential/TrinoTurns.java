/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.writer.Column;
import io.hudinative.writer.Row;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Changes the rows of a {@link TurnTable} with Trino's statements, and those of the model alike. */
record TrinoTurns(QueryRunner runner, TurnTable table, TurnModel model, Dice dice, Consumer<String> log) {
    private static final String USUAL_CATALOG = "turns";
    private static final String TINY_BUFFER_CATALOG = "turns_in_1kb";
    private static final String NO_WAITS =
            "extra_properties = MAP(ARRAY['hoodie.time.generator.max_expected_clock_skew_ms'], ARRAY['0'])";

    static void addCatalogs(TestLake lake, QueryRunner runner, Map<String, String> properties) {
        Map.of(USUAL_CATALOG, "64MB", TINY_BUFFER_CATALOG, "1kB")
                .forEach((name, buffer) -> lake.addCatalog(
                        runner,
                        name,
                        ImmutableMap.<String, String>builder()
                                .putAll(properties)
                                .put("hudi.writes.enabled", "true")
                                .put("hudi.writes.buffer-size", buffer)
                                .buildOrThrow()));
    }

    MaterializedResult query(String sql) {
        return runner.execute(session("UPSERT"), sql);
    }

    void create() {
        List<String> indexes = TurnTable.INDEXES.keySet().stream()
                .filter(index -> !index.equals("files") && table.layout().has(TurnTable.INDEXES.get(index)))
                .sorted()
                .toList();
        // The Java client's schema has the column that marks a delete.
        run(
                "CREATE TABLE %s (_hoodie_is_deleted boolean, %s) WITH (table_type = '%s', primary_key = ARRAY['id'], indexes = ARRAY[%s], %s%s%s)"
                        .formatted(
                                table.name(),
                                table.list(column -> column.fieldName() + " "
                                        + table.columns().type(column).trinoType()),
                                table.layout().storage(),
                                indexes.stream().map(index -> "'" + index + "'").collect(joining(", ")),
                                table.layout().merge().ordered() ? "ordering_fields = ARRAY['ts'], " : "",
                                table.partitioned() ? "partitioned_by = ARRAY['part'], " : "",
                                NO_WAITS));
    }

    void adopt() {
        execute("enable_writes");
        run("ALTER TABLE %s SET PROPERTIES %s".formatted(table.name(), NO_WAITS));
    }

    void execute(String procedure) {
        run("ALTER TABLE %s EXECUTE %s".formatted(table.name(), procedure));
    }

    /** Runs a procedure on all partitions or on one. */
    void executeSomewhere(String procedure) {
        execute(table.partitioned() && dice.chance(40) ? procedure + " WHERE " + isIn(anyPartition()) : procedure);
    }

    void upsert() {
        // Without a global index, a known key in another partition would be a second row.
        boolean moves = table.created() || table.indexes().contains(TurnTable.RECORD_INDEX);
        List<Row> rows = new ArrayList<>();
        for (Row row : model.newVersions(dice.between(5, 40))) {
            Row version = moves && dice.chance(25) ? model.moved(row) : row;
            rows.add(version);
            if (table.layout().merge().ordered() && dice.chance(15)) {
                rows.add(version.with(Column.TS, row.ordering() - 1).with(Column.QUANTITY, dice.rank()));
            }
        }
        insert("UPSERT", dice.shuffled(rows));
        rows.forEach(model::upsert);
    }

    void insertStrictly() {
        List<Row> rows =
                model.freeKeys().stream().limit(10).map(model::newVersion).toList();
        for (Row known : model.someRows(1)) {
            List<Row> refused = new ArrayList<>(rows);
            refused.add(model.newVersion(known.id()));
            assertTrinoExceptionThrownBy(() -> insert("STRICT", refused)).hasErrorCode(CONSTRAINT_VIOLATION);
        }
        if (!rows.isEmpty()) {
            insert("STRICT", rows);
            rows.forEach(model::put);
        }
    }

    void overwrite() {
        List<Row> versions = model.newVersions(40);
        Row first = versions.getFirst();
        List<Row> rows = versions.stream()
                .filter(row -> row.get(Column.PART).equals(first.get(Column.PART)))
                .toList();
        insert("OVERWRITE", rows);
        model.remove(model.rows(row -> row.get(Column.PART).equals(first.get(Column.PART))));
        rows.forEach(model::put);
    }

    void updateValues() {
        int least = dice.rank();
        int name = dice.rank();
        update(
                "name = " + table.literal(Column.NAME, name),
                "quantity >= " + table.literal(Column.QUANTITY, least),
                model.rows(row -> row.get(Column.QUANTITY).orElse(-1) >= least),
                row -> row.with(Column.NAME, name));
    }

    void lowerOrdering() {
        List<Row> rows = model.someRows(20);
        update("ts = ts - 3", hasKeyOf(rows), rows, row -> row.with(Column.TS, row.ordering() - 3));
    }

    void changeKey() {
        for (Row row : model.someRows(1)) {
            model.rows(other -> other.id() != row.id() && other.get(Column.PART).equals(row.get(Column.PART))).stream()
                    .findFirst()
                    .ifPresent(taken -> assertTrinoExceptionThrownBy(() -> changeKey(row, taken.id()))
                            .hasErrorCode(CONSTRAINT_VIOLATION));
            model.freeKeys().stream().findFirst().ifPresent(free -> changeKey(row, free));
        }
    }

    private void changeKey(Row row, int id) {
        List<Row> rows = List.of(row);
        update("id = " + table.literal(Column.ID, id), hasKeyOf(rows), rows, old -> old.with(Column.ID, id));
    }

    void changePartition() {
        if (table.partitioned()) {
            List<Row> rows = model.someRows(15);
            int partition = anyPartition();
            update(isIn(partition), hasKeyOf(rows), rows, row -> row.with(Column.PART, partition));
        }
    }

    void delete() {
        int partition = anyPartition();
        boolean whole = table.partitioned() && dice.chance(30);
        List<Row> rows =
                whole ? model.rows(row -> row.get(Column.PART).orElseThrow() == partition) : model.someRows(15);
        MaterializedResult result =
                run("DELETE FROM %s WHERE %s".formatted(table.name(), whole ? isIn(partition) : hasKeyOf(rows)));
        // A partition is dropped unread, and then Trino reports no count.
        assertThat(result.getUpdateCount().orElse(whole ? rows.size() : -1)).isEqualTo(rows.size());
        model.remove(rows);
    }

    void merge() {
        List<Row> rows = model.newVersions(dice.between(10, 40)).stream()
                .map(row -> dice.chance(25) ? model.moved(row) : row)
                .toList();
        int least = dice.between(600, 900);
        MaterializedResult result = run("""
                MERGE INTO %s t USING (%s) s (%s) ON t.id = s.id
                WHEN MATCHED AND s.quantity >= %s THEN DELETE
                WHEN MATCHED THEN UPDATE SET %s
                WHEN NOT MATCHED THEN INSERT (%3$s) VALUES (%s)""".formatted(
                        table.name(),
                        table.values(rows),
                        table.names(),
                        table.literal(Column.QUANTITY, least),
                        table.list(column -> column.fieldName() + " = s." + column.fieldName()),
                        table.list(column -> "s." + column.fieldName())));
        assertThat(result.getUpdateCount()).hasValue(rows.size());
        for (Row row : rows) {
            if (model.find(row.id()).isPresent() && row.get(Column.QUANTITY).orElse(-1) >= least) {
                model.remove(List.of(row));
            } else {
                model.put(row);
            }
        }
    }

    void truncate() {
        run("TRUNCATE TABLE " + table.name());
        model.reset(List.of());
    }

    private void insert(String mode, List<Row> rows) {
        String sql = "INSERT INTO %s (%s) %s".formatted(table.name(), table.names(), table.values(rows));
        log.accept("Trino, " + mode + ": " + sql);
        assertThat(runner.execute(session(mode), sql).getUpdateCount()).hasValue(rows.size());
    }

    private void update(String assignment, String condition, List<Row> rows, UnaryOperator<Row> change) {
        assertThat(run("UPDATE %s SET %s WHERE %s".formatted(table.name(), assignment, condition))
                        .getUpdateCount())
                .hasValue(rows.size());
        model.remove(rows);
        Lists.transform(rows, change::apply).forEach(model::put);
    }

    private MaterializedResult run(String sql) {
        log.accept("Trino: " + sql);
        return query(sql);
    }

    private String hasKeyOf(List<Row> rows) {
        return rows.isEmpty() ? "id IS NULL" : table.hasKeyOf(rows);
    }

    private int anyPartition() {
        return dice.oneOf(TurnModel.PARTITIONS);
    }

    private String isIn(int partition) {
        return "part = " + table.literal(Column.PART, partition);
    }

    private Session session(String insertMode) {
        String catalog = table.tinyBuffer() ? TINY_BUFFER_CATALOG : USUAL_CATALOG;
        return TestLake.session()
                .setCatalog(catalog)
                .setCatalogSessionProperty(catalog, "insert_mode", insertMode)
                .build();
    }
}
