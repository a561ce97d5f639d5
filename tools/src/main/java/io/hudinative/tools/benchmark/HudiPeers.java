/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;

/** Spark with Hudi, and Hudi's file group reader, in a process of their own. */
final class HudiPeers implements Closeable {
    /** The name of the table in Spark's queries. */
    static final String VIEW = "snapshot";

    private final Path log = Project.ROOT.resolve("tools/target/last-peers.log");
    private final Process process;

    /** The process ends with its input, and so cannot outlive this one. */
    HudiPeers() throws IOException {
        System.err.println("Starting Spark");
        process = new ProcessBuilder(Project.script("spark-oracle"), "peers")
                .redirectError(log.toFile())
                .start();
    }

    Rows sparkSql(BenchmarkTable table, String sql) {
        return ask("sql", table.folder().toString(), sql.replace('\n', ' '));
    }

    /** Runs statements that return no rows. Their settings and tables last as long as the process. */
    void execute(String... statements) {
        for (String sql : statements) {
            ask("execute", "", sql.replace('\n', ' '));
        }
    }

    /** Answers {@link Scan#NARROW} with Hudi's file group reader. */
    Rows aggregateWithFileGroupReader(BenchmarkTable table) {
        return ask("aggregate", table.folder().toString(), "");
    }

    private Rows ask(String command, String folder, String argument) {
        try {
            Writer commands = process.outputWriter(UTF_8);
            commands.write(String.join("\t", command, folder, argument) + "\n");
            commands.flush();
            String line = process.inputReader(UTF_8).readLine();
            if (line == null) {
                throw new CommandFailure("Spark failed; its log is " + log);
            }
            return Rows.of(new ObjectMapper().readTree(line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
