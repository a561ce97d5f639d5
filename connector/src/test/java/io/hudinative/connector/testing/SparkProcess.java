/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A session of Spark with Hudi, in the console of bin/spark-oracle. A statement that fails ends it. */
public final class SparkProcess implements AutoCloseable {
    public static final String NEWEST_HUDI = "1.2.0";

    // The limit is generous because the first run also downloads Spark.
    private static final int MINUTES_PER_STATEMENT = 10;

    private final Process process;
    private final Path log;

    public SparkProcess(Path folder) throws IOException {
        this(folder, NEWEST_HUDI);
    }

    /** @param folder takes Spark's log and its temporary files */
    public SparkProcess(Path folder, String hudi) throws IOException {
        this.log = folder.resolve("spark.log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("project.root"), "bin/spark-oracle")
                                .toString(),
                        "--hudi",
                        hudi,
                        "sql")
                .directory(folder.toFile())
                .redirectError(log.toFile());
        // The tables are so small that the optimizing compiler costs more than it gains.
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder);
        this.process = builder.start();
    }

    /** Returns the first column of a statement's rows. The statement can read the table under the name snapshot. */
    public List<String> query(Path table, String sql) {
        return ask("sql", table.toString(), sql);
    }

    /** Returns the stack trace with which Spark refuses to open a table. This failure does not end the session. */
    public Optional<String> refusal(Path table) {
        return ask("open", table.toString(), "").stream().findFirst();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Runs a statement that returns no rows. */
    public void execute(String sql) {
        ask("execute", "", sql);
    }

    private List<String> ask(String command, String table, String sql) {
        try {
            process.outputWriter(UTF_8)
                    .append("%s\t%s\t%s\n".formatted(command, table, sql))
                    .flush();
            Optional<String> reply = CompletableFuture.supplyAsync(
                            () -> process.inputReader(UTF_8).lines().findFirst())
                    .completeOnTimeout(Optional.empty(), MINUTES_PER_STATEMENT, MINUTES)
                    .join();
            if (reply.isEmpty()) {
                process.destroyForcibly().onExit().join();
                throw new IllegalStateException(
                        "Spark failed or hangs in %s: %s".formatted(sql, Files.readString(log)));
            }
            return Streams.stream(new ObjectMapper().readTree(reply.orElseThrow()))
                    .map(row -> row.path(0).asText())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            if (process.isAlive()) {
                process.getOutputStream().close();
            }
            process.onExit().completeOnTimeout(process, 10, SECONDS).join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
