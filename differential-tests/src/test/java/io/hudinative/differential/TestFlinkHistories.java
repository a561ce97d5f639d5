/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.writer.Column;
import io.hudinative.writer.ValueType;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A few of the histories that bin/differential --flink runs. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestFlinkHistories {
    private ConnectorScanner scanner;

    @BeforeAll
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root) {
        scanner = new ConnectorScanner(root);
    }

    @AfterAll
    void stop() {
        scanner.close();
    }

    /** With seed 5, the catalog records the simple key generator for a table whose keys have field names. */
    static LongStream seeds() {
        return LongStream.of(5, 7, 8, 10);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void agreesWithTheModel(long seed) {
        assertThat(new FlinkRun(scanner, seed).run().queries()).isPositive();
    }

    @Test
    void seedsCoverTheVariations() {
        List<FlinkLayout> layouts =
                seeds().mapToObj(seed -> new FlinkRun(scanner, seed).layout()).toList();
        for (FlinkLayout.Trait trait : FlinkLayout.Trait.values()) {
            assertThat(layouts)
                    .as("%s", trait)
                    .extracting(layout -> layout.has(trait))
                    .contains(true, false);
        }
        assertThat(layouts)
                .extracting(layout -> layout.columns().type(Column.ID))
                .contains(ValueType.INT, ValueType.LONG, ValueType.STRING);
    }
}
