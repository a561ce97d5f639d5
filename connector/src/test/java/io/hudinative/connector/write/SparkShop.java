/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.hudinative.connector.testing.SparkProcess;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.schema.MetaColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Spark's side of the tables of {@link Warehouse#orders}. It has no setting that a user's job would lack. */
final class SparkShop implements AutoCloseable {
    private final String hudi;
    private SparkProcess process;

    SparkShop() {
        this(SparkProcess.NEWEST_HUDI);
    }

    SparkShop(String hudi) {
        this.hudi = hudi;
        this.process = start();
    }

    private SparkProcess start() {
        try {
            return new SparkProcess(Files.createTempDirectory(TestLake.shared().root(), "spark-"), hudi);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A statement that fails ends the process, and must not fail the tests that follow. */
    private SparkProcess process() {
        if (!process.isAlive()) {
            process = start();
        }
        return process;
    }

    /** Returns the rows as {@link Warehouse#rows} does. */
    List<String> rows(Path table) {
        return query(table, "SELECT concat_ws('|', *) FROM snapshot").stream()
                .map(row -> Splitter.on('|')
                        .splitToStream(row)
                        .skip(MetaColumns.STANDARD.size())
                        .collect(joining(" ")))
                .sorted()
                .toList();
    }

    /** Returns the first column of a query, in which the table has the name {@code snapshot}. */
    List<String> query(Path table, String sql) {
        return process().query(table, sql);
    }

    Optional<String> refusal(Path table) {
        return process().refusal(table);
    }

    /** @param values rows of the columns id, ts, note and city */
    void upsert(Path table, String values) {
        run(table, "INSERT INTO orders " + values);
    }

    /** Runs statements in which the table has the name {@code orders}. */
    void run(Path table, String... statements) {
        Stream.concat(
                        Stream.of(
                                "SET hoodie.spark.sql.insert.into.operation = upsert",
                                "CREATE TABLE orders USING hudi LOCATION '%s'".formatted(table)),
                        Stream.concat(Stream.of(statements), Stream.of("DROP TABLE orders")))
                .forEach(process()::execute);
    }

    /** Runs statements that declare their own tables. */
    void execute(String... statements) {
        Stream.of(statements).forEach(process()::execute);
    }

    @Override
    public void close() {
        process.close();
    }
}
