/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.lang.Math.ceilDiv;
import static java.util.stream.Collectors.joining;

import io.hudinative.tools.project.Folders;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table that Spark writes once, from a scenario in tools/scenarios/benchmark, into the user's cache folder.
 *
 * @param rows first inserted into a table of trips
 */
public record BenchmarkTable(
        String schema,
        String name,
        long rows,
        Recipe recipe,
        List<Column> dataColumns,
        Optional<Column> partitionColumn) {
    public static final Path LAKE = Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
            .filter(folder -> !folder.isEmpty())
            .map(Path::of)
            .orElseGet(() -> Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".cache"))
            .resolve("trino-hudi-native/benchmark/lake")
            .toAbsolutePath();

    // Partitions have a fixed size, so that a larger table has more files and not larger ones.
    static final int ROWS_PER_PARTITION = 250_000;
    private static final List<Column> TRIP_COLUMNS = List.of(
            new Column("uuid", "string"),
            new Column("ts", "bigint"),
            new Column("rider", "string"),
            new Column("driver", "string"),
            new Column("begin_lat", "double"),
            new Column("begin_lon", "double"),
            new Column("end_lat", "double"),
            new Column("end_lon", "double"),
            new Column("fare", "double"),
            new Column("tip", "decimal(10,2)"),
            new Column("passengers", "int"),
            new Column("status", "string"),
            new Column("day", "date"));

    /** A column, with its type in Hive's notation. */
    public record Column(String name, String type) {}

    public interface Recipe {
        /** Leaves the scenario in the folder, under the table's name, and returns its variables as name=value. */
        List<String> prepare(Path scratch) throws IOException;
    }

    public static BenchmarkTable trips(long rows) {
        return trips("rows_" + rows, rows, "record_index=true", "deleted=1");
    }

    /**
     * Returns a variant of the table without the record index and the delete, and with these variables of trips.sql
     * changed.
     */
    public static BenchmarkTable variant(long rows, String label, String... changes) {
        return trips("rows_%d_%s".formatted(rows, label), rows, changes);
    }

    private static BenchmarkTable trips(String schema, long rows, String... changes) {
        Recipe recipe = scratch -> {
            Files.copy(scenario("trips"), scratch.resolve("trips.sql"));
            return Stream.concat(
                            Stream.of(
                                    "rows=" + rows,
                                    "partitions=" + ceilDiv(rows, ROWS_PER_PARTITION),
                                    "type=MERGE_ON_READ",
                                    "record_index=false",
                                    "positions=true",
                                    "codec=gzip",
                                    "max_file_bytes=" + (120 << 20),
                                    "updated=5",
                                    "deleted=0"),
                            Stream.of(changes))
                    .toList();
        };
        return new BenchmarkTable(
                schema, "trips", rows, recipe, TRIP_COLUMNS, Optional.of(new Column("city", "string")));
    }

    static Path scenario(String name) {
        return Project.ROOT.resolve("tools/scenarios/benchmark/" + name + ".sql");
    }

    /** Returns this table under another schema, to describe a copy of its folder. */
    BenchmarkTable in(String otherSchema) {
        return new BenchmarkTable(otherSchema, name, rows, recipe, dataColumns, partitionColumn);
    }

    public String sqlName() {
        return schema + "." + name;
    }

    public Path folder() {
        return LAKE.resolve(schema).resolve(name);
    }

    public String columnList() {
        return Stream.concat(dataColumns.stream(), partitionColumn.stream())
                .map(Column::name)
                .collect(joining(", "));
    }

    public Rows recordedBySpark(String query) throws IOException {
        return Rows.recordedBySpark(folder(), query);
    }

    boolean isWritten() {
        return Files.exists(Rows.recordOf(folder())) && Files.exists(folder());
    }

    public void writeIfAbsent() throws IOException, InterruptedException {
        if (isWritten()) {
            return;
        }
        // Either alone is what an interrupted write or a deletion left.
        Files.deleteIfExists(Rows.recordOf(folder()));
        Folders.deleteIfExists(folder());
        System.err.printf("Writing %s with Spark (once; it can take several minutes)%n", folder());
        Path scratch = Files.createTempDirectory("benchmark-table-");
        try {
            List<String> command = new ArrayList<>(List.of(
                    Project.script("spark-oracle"),
                    "lake",
                    scratch.resolve(name + ".sql").toString(),
                    "--out",
                    folder().getParent().toString()));
            recipe.prepare(scratch).forEach(variable -> command.addAll(List.of("--set", variable)));
            Programs.run("writing the table", new ProcessBuilder(command).inheritIO());
        } finally {
            Folders.deleteIfExists(scratch);
        }
    }
}
