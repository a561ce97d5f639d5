/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import static java.lang.Math.ceilDiv;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.product.project.Programs;
import io.hudinative.product.project.Project;
import io.hudinative.product.result.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table that Spark writes once, from product-tests/scenarios/benchmark/NAME.sql, into the user's cache folder. */
record BenchmarkTable(String name, long rows, List<Column> dataColumns, Column partitionColumn) {
    static final Path LAKE = Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
            .filter(folder -> !folder.isEmpty())
            .map(Path::of)
            .orElseGet(() -> Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".cache"))
            .resolve("trino-hudi-native/benchmark/lake")
            .toAbsolutePath();

    // So that a larger table has more files, and not larger ones.
    private static final int ROWS_PER_PARTITION = 250_000;

    /** The type is in Hive's notation. */
    record Column(String name, String type) {}

    static BenchmarkTable trips(long rows) {
        List<Column> columns = List.of(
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
        return new BenchmarkTable("trips", rows, columns, new Column("city", "string"));
    }

    String schema() {
        return "rows_" + rows;
    }

    String sqlName() {
        return schema() + "." + name;
    }

    Path folder() {
        return LAKE.resolve(schema()).resolve(name);
    }

    String columnList() {
        return Stream.concat(dataColumns.stream(), Stream.of(partitionColumn))
                .map(Column::name)
                .collect(Collectors.joining(", "));
    }

    Rows recordedBySpark(String query) throws IOException {
        return Rows.recordedBySpark(folder(), query);
    }

    void writeIfAbsent() throws IOException, InterruptedException {
        if (Files.exists(Rows.recordOf(folder())) && Files.exists(folder())) {
            return;
        }
        // Either alone is what an interrupted write or a deletion left.
        Files.deleteIfExists(Rows.recordOf(folder()));
        if (Files.exists(folder())) {
            MoreFiles.deleteRecursively(folder(), RecursiveDeleteOption.ALLOW_INSECURE);
        }
        System.err.printf("Writing %,d rows with Spark to %s (once; 5 million take several minutes)%n", rows, folder());
        Path scenario = Project.ROOT.resolve("product-tests/scenarios/benchmark/" + name + ".sql");
        Programs.run(
                "writing the table",
                new ProcessBuilder(
                                Project.script("spark-oracle"),
                                "lake",
                                scenario.toString(),
                                "--set",
                                "rows=" + rows,
                                "--set",
                                "partitions=" + ceilDiv(rows, ROWS_PER_PARTITION),
                                "--out",
                                folder().getParent().toString())
                        .inheritIO());
    }
}
