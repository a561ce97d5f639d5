/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import static io.hudinative.product.project.Scripts.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.product.project.Outcome;
import io.hudinative.tools.project.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
final class TestDemoWrites {
    @Test
    void writesToItsOwnCopyOfTheSampleLake() throws IOException, InterruptedException {
        List<Path> before = sampleFiles();

        Outcome outcome = Outcome.of(
                script("demo", "--output-format=CSV_UNQUOTED", "--execute", Suggestions.FOR_WRITING_SAMPLE_LAKE));

        assertThat(outcome.success()).contains("trip-0042,5.00");
        assertThat(sampleFiles()).isEqualTo(before);
    }

    @Test
    void fillsAnEmptyWarehouseWhenAllowed(@TempDir Path warehouse) throws IOException, InterruptedException {
        String statements = Suggestions.FOR_EMPTY_WAREHOUSE.substring(Suggestions.FOR_EMPTY_WAREHOUSE.indexOf('\n'));

        Outcome outcome = Outcome.of(script(
                "demo",
                "--warehouse",
                warehouse.toString(),
                "--writes",
                "--output-format=CSV_UNQUOTED",
                "--execute",
                statements));

        assertThat(outcome.success()).contains("1,teapot");
        assertThat(warehouse.resolve("shop/orders/.hoodie/hoodie.properties")).exists();
    }

    private static List<Path> sampleFiles() throws IOException {
        try (Stream<Path> files = Files.walk(Project.SAMPLE_LAKE)) {
            return files.sorted().toList();
        }
    }
}
