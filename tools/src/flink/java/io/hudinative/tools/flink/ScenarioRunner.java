/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.flink;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/** Runs one scenario's statements and directives. Each job ends before the next statement begins. */
final class ScenarioRunner {
    private static final Map<String, String> SETTINGS = Map.of(
            "parallelism.default", "1",
            "restart-strategy", "none",
            "rest.address", "127.0.0.1",
            "rest.bind-address", "127.0.0.1",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1",
            "table.dml-sync", "true");

    private final Path file;
    private final String name;
    private final Path table;
    private final StreamExecutionEnvironment streams =
            StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(SETTINGS));
    private final StreamTableEnvironment flink = StreamTableEnvironment.create(streams);
    private long rowsOfNextQuery = Long.MAX_VALUE;

    ScenarioRunner(Path file, Path out) {
        this.file = file;
        this.name = (file.endsWith("scenario.sql") ? file.getParent() : file)
                .getFileName()
                .toString()
                .replaceFirst("\\.sql$", "");
        this.table = out.resolve(name);
        SETTINGS.forEach(flink.getConfig()::set);
    }

    void run() throws IOException {
        if (Files.exists(table)) {
            throw new FileAlreadyExistsException(table.toString());
        }
        String text = Files.readString(file);
        Path catalog = table.resolveSibling(name + "_catalog");
        // Flink's catalog does not make its own folder.
        Files.createDirectories(text.contains("${path}_catalog") ? catalog : table.getParent());

        StringBuilder statement = new StringBuilder();
        for (String line : text.replace("${table}", name)
                .replace("${path}", "file://" + table)
                .split("\n")) {
            if (line.startsWith("-- @")) {
                follow(List.of(line.substring("-- @".length()).split(" +")));
            } else if (!line.startsWith("--")) {
                statement.append(line).append('\n');
                if (line.stripTrailing().endsWith(";")) {
                    execute(statement.substring(0, statement.lastIndexOf(";")).strip());
                    statement.setLength(0);
                }
            }
        }
        if (!statement.toString().isBlank()) {
            throw new IllegalArgumentException("The last statement has no semicolon: " + statement);
        }
    }

    private void follow(List<String> directive) throws IOException {
        switch (directive.get(0)) {
            case "about" -> {}
            case "changelog" -> {
                ChangelogSource source = new ChangelogSource(
                        Files.readAllLines(file.resolveSibling(directive.get(2))),
                        directive.contains("compacted") ? Optional.of(table) : Optional.empty());
                flink.createTemporaryView(
                        directive.get(1), flink.fromChangelogStream(streams.addSource(source, source.rowType())));
            }
            case "rows" -> rowsOfNextQuery = Long.parseLong(directive.get(1));
            case "pause" -> {
                System.out.println("paused");
                if (System.in.read() < 0) {
                    throw new EOFException("Standard input ended during a pause");
                }
            }
            default -> throw new IllegalArgumentException("Unknown directive @" + directive.get(0));
        }
    }

    private void execute(String statement) {
        if (statement.startsWith("SET ")) {
            String[] setting = statement.substring("SET ".length()).split("=", 2);
            flink.getConfig().set(setting[0].strip(), setting[1].strip());
            return;
        }
        // Hudi's timeline server would listen on every interface.
        TableResult result = flink.executeSql(
                statement.replaceFirst("'connector'\\s*=\\s*'hudi'", "$0, 'hoodie.embed.timeline.server' = 'false'"));
        if (statement.startsWith("SELECT")) {
            Iterator<Row> rows = result.collect();
            for (long count = 0; count < rowsOfNextQuery && rows.hasNext(); count++) {
                System.out.println("  " + rows.next());
            }
            rowsOfNextQuery = Long.MAX_VALUE;
        }
    }
}
