/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Folders;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives the workloads that write their connection, their rows, their rounds and the checks of their results. */
final class Workshop {
    private final Arena arena;
    private final Scratch scratch;
    private final BenchmarkTable table;
    private final Optional<Integer> rounds;
    private final Optional<Integer> sparkRounds;
    private final Map<String, Rows> expectedDigests = new HashMap<>();
    private final Map<Long, Trips> staged = new HashMap<>();
    private Optional<Connection> connection = Optional.empty();
    private String schema = "";

    Workshop(
            Arena arena,
            Scratch scratch,
            BenchmarkTable table,
            Optional<Integer> rounds,
            Optional<Integer> sparkRounds) {
        this.arena = arena;
        this.scratch = scratch;
        this.table = table;
        this.rounds = rounds;
        this.sparkRounds = sparkRounds;
    }

    /** Runs a workload in a schema of its own. */
    void run(WriteWorkload workload) throws IOException, InterruptedException, SQLException {
        System.err.printf("%s: timing%n", workload.name());
        long start = System.nanoTime();
        schema = workload.name().replace('-', '_');
        execute(
                "CREATE SCHEMA %s.%s".formatted(Scratch.HUDI, schema),
                "CREATE SCHEMA %s.%s".formatted(Scratch.ICEBERG, schema));
        workload.run(this);
        // Gigabytes of tables would otherwise compete with the next workload's for the page cache.
        Folders.deleteIfExists(scratch.hudiFolder(schema));
        Folders.deleteIfExists(scratch.icebergFolder(schema));
        System.err.printf(
                "%s: took %d s%n",
                workload.name(), Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }

    Arena arena() {
        return arena;
    }

    Scratch scratch() {
        return scratch;
    }

    String schema() {
        return schema;
    }

    int rounds(int usual) {
        return rounds.orElse(usual);
    }

    int sparkRounds(int usual) {
        return sparkRounds.orElse(usual);
    }

    boolean hasSpark() {
        return sparkRounds(1) > 0;
    }

    /** Returns the rows of the benchmark's table, which are staged on first use. */
    Trips trips() throws SQLException {
        if (!staged.containsKey(table.rows())) {
            staged.put(table.rows(), Trips.stage(this, table));
        }
        return staged.get(table.rows());
    }

    /** Returns the first tenth of those rows. */
    Trips tenthOfTrips() throws SQLException {
        long size = table.rows() / 10;
        if (!staged.containsKey(size)) {
            staged.put(size, trips().stageFirst(this, size));
        }
        return staged.get(size);
    }

    String hudi(String name) {
        return in(Scratch.HUDI, name);
    }

    String iceberg(String name) {
        return in(Scratch.ICEBERG, name);
    }

    String in(String catalog, String name) {
        return "%s.%s.\"%s\"".formatted(catalog, schema, name);
    }

    Path hudiFolder(String name) {
        return scratch.hudiFolder(schema).resolve(name);
    }

    void execute(String... statements) throws SQLException {
        for (String sql : statements) {
            query(sql);
        }
    }

    /** Returns no rows for a statement that has none. */
    Rows query(String sql) throws SQLException {
        if (connection.isEmpty()) {
            connection = Optional.of(arena.connect(Scratch.HUDI));
        }
        try (Statement statement = connection.get().createStatement()) {
            return statement.execute(sql) ? Rows.of(statement.getResultSet()) : new Rows(List.of());
        } catch (SQLException e) {
            throw new SQLException("%s%n  in: %s".formatted(e.getMessage(), sql), e);
        }
    }

    long number(String sql) throws SQLException {
        return Long.parseLong(query(sql).values().getFirst().getFirst());
    }

    /**
     * Compares the count and a checksum of these columns.
     *
     * @param expected a relation that reads only staged rows, and so has the same answer each time
     */
    void checkRows(String actual, String columns, String expected) throws SQLException {
        String digest = "SELECT count(*), to_hex(checksum(ROW(%s))) FROM ".formatted(columns);
        if (!expectedDigests.containsKey(digest + expected)) {
            expectedDigests.put(digest + expected, query(digest + expected));
        }
        Rows wanted = expectedDigests.get(digest + expected);
        Rows found = query(digest + actual);
        if (!wanted.equals(found)) {
            throw new CommandFailure("%s has the count and checksum %s, but should have %s, as does %s"
                    .formatted(actual, found.values(), wanted.values(), expected));
        }
    }

    void checkTrips(String actual, String expected) throws SQLException {
        checkRows(actual, Trips.COLUMNS, expected);
    }

    void checkRecordIndex(String name, boolean wanted) throws SQLException {
        Rows indexes =
                query("SELECT name, state FROM %s WHERE name = 'record_index'".formatted(hudi(name + "$indexes")));
        if (!indexes.values().equals(wanted ? List.of(List.of("record_index", "ready")) : List.of())) {
            throw new CommandFailure("%s should have %s record index, but lists %s"
                    .formatted(hudi(name), wanted ? "a usable" : "no", indexes.values()));
        }
    }
}
