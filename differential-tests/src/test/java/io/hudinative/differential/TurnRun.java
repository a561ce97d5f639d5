/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.SparkProcess;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Lets Trino and Hudi's engines take seeded turns on one table. After each turn, Trino and Hudi's reader must give the
 * model's rows, and the table must be sound.
 */
final class TurnRun {
    private static final String SECONDARY_INDEX = "secondary_index_name";

    private final int seed;
    private final Dice dice;
    private final TurnTable table;
    private final TurnModel model;
    private final TrinoTurns trino;
    private final HudiEngine javaClient;
    private final Optional<HudiEngine> spark;
    private final List<String> log = new ArrayList<>();
    // These are the states since the last savepoint or clean, to which a rollback must be able to return.
    private final List<State> recent = new ArrayList<>();
    private Optional<State> savepoint = Optional.empty();
    // Hudi's writers leave a deleted key out of the record index when it comes back to a log of its old file group.
    private final Set<String> revivedByHudi = new HashSet<>();

    private record State(String instant, List<Row> rows, Set<String> revivedByHudi) {}

    TurnRun(QueryRunner runner, Path folder, int seed, Optional<SparkProcess> spark) {
        this.seed = seed;
        this.dice = new Dice(seed);
        this.table = TurnTable.of(seed, dice, folder);
        this.model = new TurnModel(table, dice);
        this.trino = new TrinoTurns(runner, table, model, dice, log::add);
        this.javaClient = new HudiEngine.JavaClient(table);
        this.spark = spark.map(process -> new HudiEngine.Spark(process, table));
    }

    /** The turns come in rounds. In each, Trino runs every kind of statement once, and Hudi's engines come in between. */
    void run(int turns) {
        try {
            begin();
            check();
            List<Runnable> left = new ArrayList<>();
            for (int turn = 0; turn < turns; turn++) {
                if (left.isEmpty()) {
                    left.addAll(dice.shuffled(round()));
                }
                left.removeFirst().run();
                check();
            }
            assertThat(table.properties())
                    .containsEntry("hoodie.table.version", "" + table.layout().version());
        } catch (IOException | RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %s failed on %s after:\n%s".formatted(seed, table, String.join("\n", log)), e);
        }
    }

    private void begin() throws IOException {
        if (table.created()) {
            trino.create();
            trino.upsert();
            return;
        }
        HudiWriter writer = new HudiWriter(table.folder(), table.layout(), table.columns());
        if (spark.isPresent()) {
            // Spark's process is always in UTC.
            Files.writeString(
                    table.propertiesFile(), "hoodie.table.timeline.timezone=UTC\n", StandardOpenOption.APPEND);
        }
        List<Row> rows = model.newVersions(40);
        writer.write(Batch.upsert(table.columns(), rows));
        rows.forEach(model::upsert);
        upsert(javaClient);
        trino.adopt();
    }

    private List<Runnable> round() {
        List<Runnable> turns = new ArrayList<>(List.of(
                trino::upsert,
                trino::insertStrictly,
                trino::overwrite,
                trino::updateValues,
                trino::lowerOrdering,
                trino::changeKey,
                trino::changePartition,
                trino::delete,
                trino::merge,
                this::truncateAndFill,
                () -> trino.executeSomewhere("compact"),
                () -> trino.executeSomewhere(dice.chance(50) ? "optimize" : "optimize(sorted_by => ARRAY['name'])"),
                () -> clean("clean(retained_commits => %s)".formatted(dice.between(1, 3))),
                () -> clean("purge_history"),
                this::createIndex,
                this::dropIndex,
                this::savepoint,
                this::rollBack));
        Stream.concat(Stream.of(javaClient), spark.stream())
                .forEach(engine -> turns.addAll(List.of(
                        () -> upsert(engine),
                        () -> upsert(engine),
                        () -> upsert(engine),
                        () -> delete(engine),
                        () -> compact(engine),
                        () -> cleanAndArchive(engine))));
        return turns;
    }

    /** The turns that follow would prove little on an empty table. */
    private void truncateAndFill() {
        trino.truncate();
        check();
        if (dice.chance(50)) {
            trino.upsert();
        } else {
            upsert(spark.orElse(javaClient));
        }
    }

    private void clean(String procedure) {
        trino.execute(procedure);
        recent.clear();
        savepoint.ifPresent(saved -> assertThat(select(" FOR VERSION AS OF '%s'".formatted(saved.instant())))
                .as("the rows of the savepoint")
                .containsExactlyInAnyOrderElementsOf(table.texts(saved.rows())));
    }

    private void createIndex() {
        List<String> indexes = new ArrayList<>(new TreeSet<>(TurnTable.INDEXES.keySet()));
        if (table.layout().version() >= 8 && table.indexes().contains(TurnTable.RECORD_INDEX)) {
            indexes.addAll(List.of(SECONDARY_INDEX, SECONDARY_INDEX, SECONDARY_INDEX));
        }
        String index = dice.oneOf(indexes);
        trino.execute("create_index('%s')".formatted(index));
        assertThat(table.indexes()).contains(index);
        if (index.equals(TurnTable.RECORD_INDEX)) {
            revivedByHudi.clear();
        }
    }

    private void dropIndex() {
        for (String index : dice.shuffled(List.copyOf(new TreeSet<>(table.indexes())))) {
            // Every other index goes with the file listing, so that is dropped less often.
            if (!index.equals("files") || dice.chance(30)) {
                trino.execute("drop_index('%s')".formatted(index));
                assertThat(table.indexes()).doesNotContain(index);
                return;
            }
        }
    }

    private void savepoint() {
        savepoint.ifPresent(saved -> trino.execute("drop_savepoint('%s')".formatted(saved.instant())));
        trino.execute("savepoint");
        savepoint = Optional.of(recent.getLast());
        recent.clear();
    }

    private void rollBack() {
        List<State> targets = new ArrayList<>(recent.subList(Math.max(0, recent.size() - 4), recent.size()));
        savepoint.ifPresent(targets::add);
        State target = dice.oneOf(targets);
        trino.execute("rollback_to_instant('%s')".formatted(target.instant()));
        model.reset(target.rows());
        revivedByHudi.addAll(target.revivedByHudi());
        recent.removeIf(state -> state.instant().compareTo(target.instant()) > 0);
    }

    private void upsert(HudiEngine engine) {
        List<Row> rows = new ArrayList<>();
        for (Row row : model.newVersions(dice.between(10, 30))) {
            Optional<Integer> deleted = model.greatestOrdering(row.id())
                    .filter(_ -> model.find(row.id()).isEmpty());
            if (deleted.isEmpty()) {
                rows.add(row);
            } else if (spark.isEmpty() || !table.layout().hasLogs() || (table.created() && engine != javaClient)) {
                // Spark believes the record index, so beside it a key comes back only in a way that keeps that whole.
                // In Hudi's merge a deleted row of a base file beats a later one with a lower ordering value.
                rows.add(row.with(Column.TS, deleted.orElseThrow() + 1));
                if (spark.isEmpty() && table.layout().hasLogs()) {
                    revivedByHudi.add(table.literal(Column.ID, row));
                }
            }
        }
        if (!rows.isEmpty()) {
            log.add(engine + " upserts " + table.values(rows));
            engine.upsert(rows);
            rows.forEach(model::upsert);
        }
    }

    private void delete(HudiEngine engine) {
        List<Row> rows = model.someRows(10);
        if (!rows.isEmpty()) {
            log.add(engine + " deletes " + table.hasKeyOf(rows));
            engine.delete(rows);
            model.remove(rows);
        }
    }

    private void compact(HudiEngine engine) {
        if (table.layout().hasLogs()) {
            log.add(engine + " compacts");
            engine.compact();
        }
    }

    private void cleanAndArchive(HudiEngine engine) {
        log.add(engine + " cleans and archives");
        engine.cleanAndArchive();
        recent.clear();
    }

    private void check() {
        checkWhere("true", _ -> true);
        // These filters are for the record index, the secondary index and the statistics.
        List<Row> keys = model.newVersions(6);
        checkWhere(table.hasKeyOf(keys), row -> keys.stream().anyMatch(key -> key.id() == row.id()));
        for (Row sample : model.someRows(1)) {
            if (dice.chance(50)) {
                checkWhere("ts <= " + table.literal(Column.TS, sample), row -> row.ordering() <= sample.ordering());
            } else {
                int name = sample.get(Column.NAME).orElse(0);
                checkWhere(
                        "name = " + table.literal(Column.NAME, name),
                        row -> row.get(Column.NAME).equals(Optional.of(name)));
            }
        }
        Stream.concat(Stream.of(javaClient), spark.stream())
                .forEach(engine -> assertThat(engine.read())
                        .as("the rows of %s", engine)
                        .containsExactlyInAnyOrderElementsOf(table.texts(model.rows())));
        assertThat(trino.query(
                                "SELECT kind, record_key, file, detail FROM TABLE(system.validate(schema_name => 'lake', table_name => '%s'))"
                                        .formatted(table.name()))
                        .getMaterializedRows())
                .as("the findings of system.validate")
                .filteredOn(row -> !(row.getField(0).equals("key_lost") && revivedByHudi.contains(row.getField(1))))
                .isEmpty();
        recent.add(new State(table.writer().lastCommit(), model.rows(), Set.copyOf(revivedByHudi)));
    }

    private void checkWhere(String condition, Predicate<Row> test) {
        assertThat(select(" WHERE " + condition))
                .as("Trino's rows where %s", condition)
                .containsExactlyInAnyOrderElementsOf(table.texts(model.rows(test)));
    }

    private List<String> select(String rest) {
        return trino.query(table.selectText("varchar") + " FROM " + table.name() + rest)
                .getOnlyColumn()
                .map(String.class::cast)
                .toList();
    }
}
