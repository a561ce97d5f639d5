/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink reads a table of its own, which Trino has taken over. */
@Tag("slow")
final class TestBeforeFlink {
    private static final Warehouse SHOP = Warehouse.of("before_flink", Map.of());

    /** From Hudi 0.15 on, skip_compaction is the default. The read begins late, and so takes all commits in one step. */
    @Test
    void streamingReadMissesNoChange(@TempDir Path folder) throws Exception {
        Path table = TestTables.unpack("v6_mor_flink_planned", SHOP.folder().resolve("followed"));
        String insert = "INSERT INTO followed (id, name, region, ts) VALUES (%s, 'new', '%s', TIMESTAMP '2025-01-01')";
        SHOP.run(
                "ALTER TABLE followed EXECUTE enable_writes(sole_writer => true)",
                "ALTER TABLE followed EXECUTE compact",
                insert.formatted(6, "west"));
        String start = SHOP.lastCommit("followed");
        SHOP.run(
                insert.formatted(7, "west"),
                insert.formatted(8, "south"),
                "UPDATE followed SET name = 'changed' WHERE id = 4",
                insert.formatted(9, "south"),
                "ALTER TABLE followed EXECUTE compact",
                insert.formatted(10, "west"),
                insert.formatted(11, "south"),
                "DELETE FROM followed WHERE id = 5");
        String scenario = """
                CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(10, 2), ts TIMESTAMP(3), region STRING)
                PARTITIONED BY (region) WITH ('connector' = 'hudi', 'path' = 'file://%s', 'precombine.field' = 'ts',
                'table.type' = 'MERGE_ON_READ', 'read.streaming.enabled' = 'true', 'read.streaming.skip_compaction' = 'true',
                'read.start-commit' = '%s');
                -- @rows 8
                SELECT id, name FROM t;
                """.formatted(table, start);
        assertThat(flink(folder, scenario))
                .containsExactlyInAnyOrder(
                        "+I[4, changed]",
                        "-D[5, null]",
                        "+I[6, new]",
                        "+I[7, new]",
                        "+I[8, new]",
                        "+I[9, new]",
                        "+I[10, new]",
                        "+I[11, new]");
    }

    /** A streaming read that misses a row would wait for it forever. */
    private static List<String> flink(Path folder, String scenario) throws IOException, InterruptedException {
        Path output = folder.resolve("rows");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("project.root"), "bin/flink-write")
                                .toString(),
                        "--hudi",
                        "0.14.0",
                        Files.writeString(folder.resolve("read.sql"), scenario).toString(),
                        "--out",
                        folder.toString())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        process.waitFor(5, MINUTES);
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        return Files.readAllLines(output, UTF_8).stream()
                .filter(line -> line.matches(" {2}[-+].*"))
                .map(String::strip)
                .toList();
    }
}
