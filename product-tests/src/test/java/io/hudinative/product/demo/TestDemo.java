/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.demo;

import static io.hudinative.product.project.Scripts.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.product.project.Outcome;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of these starts a server of its own, through bin/demo. */
final class TestDemo {
    @Test
    void executesOnTheSampleLake() throws IOException, InterruptedException {
        int port = Ports.anyFree();
        Outcome outcome = Outcome.of(script(
                "demo",
                "--port",
                String.valueOf(port),
                "--execute",
                "SELECT count(*) AS trips FROM trips; SELECT tip FROM rides.trips WHERE trip_id = 'trip-0042'"));
        assertThat(outcome.success()).map(String::strip).containsSubsequence("trips", "1960", "tip", "4.21");
        assertThat(Ports.requireFree(port)).as("the server has stopped").isEqualTo(port);
    }

    @Test
    @Tag("slow")
    void servesAWarehouseUntilStopped(@TempDir Path temporary) throws IOException, InterruptedException, SQLException {
        Path warehouse = temporary.resolve("my lake (café)");
        copy(Project.SAMPLE_LAKE.resolve("rides/trips"), warehouse.resolve("archive/old_trips"));
        Process demo = script(
                        "demo", "--serve", "--port", String.valueOf(Ports.anyFree()), "--warehouse", warehouse + "/")
                .redirectErrorStream(true)
                .start();
        List<ProcessHandle> server;
        try (BufferedReader output = demo.inputReader();
                Connection connection = DriverManager.getConnection(awaitJdbcUrl(output));
                Statement statement = connection.createStatement()) {
            assertThat(Rows.query(connection, "SELECT count(*), count(tip) FROM archive.old_trips")
                            .values())
                    .containsExactly(List.of("1960", "627"));
            assertThatThrownBy(() -> statement.execute("CREATE SCHEMA sales"))
                    .hasMessageContaining("hudi.writes.enabled");
            server = demo.descendants().toList();
        } finally {
            demo.destroy();
            demo.waitFor();
        }
        assertThat(server).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    }

    private static String awaitJdbcUrl(BufferedReader output) throws IOException {
        StringBuilder seen = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.contains("jdbc:trino:")) {
                return line.substring(line.indexOf("jdbc:trino:"));
            }
            seen.append('\n').append(line);
        }
        throw new AssertionError("The demo ended without a JDBC URL:" + seen);
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }
}
