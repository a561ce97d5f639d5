/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hudinative.tools.metastore.HiveMetastoreServer;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A table of test-tables/, unpacked, and what Spark read from it. */
public record RecordedTable(Path folder, JsonNode answers) {
    public static RecordedTable unpack(String name, Path lake) throws IOException, InterruptedException {
        Path source = Project.ROOT.resolve("test-tables").resolve(name);
        Path folder = Files.createDirectories(lake.resolve(name));
        Programs.run(
                "unpacking " + name,
                new ProcessBuilder("tar", "-xf", source.resolve("table.tar.xz").toString(), "-C", folder.toString()));
        return new RecordedTable(
                folder,
                new ObjectMapper().readTree(source.resolve("answers.json").toFile()));
    }

    String location() {
        return HiveMetastoreServer.location(folder);
    }

    List<String> columns() {
        return answers.required("columns")
                .valueStream()
                .map(column -> column.required("name").asText())
                .toList();
    }

    /** Checks a query against a recorded answer, which is named "snapshot" or "read_optimized". */
    void assertReadAs(Connection connection, String sqlName, String answer) throws SQLException {
        assertThat(Rows.query(connection, "SELECT %s FROM %s".formatted(String.join(", ", columns()), sqlName))
                        .values())
                .as(sqlName)
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        Rows.of(answers.required(answer)).values());
    }
}
