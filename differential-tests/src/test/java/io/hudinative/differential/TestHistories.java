/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A few of the histories that bin/differential runs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestHistories {
    private ConnectorScanner scanner;

    @BeforeAll
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root) {
        scanner = new ConnectorScanner(root);
    }

    @AfterAll
    void stop() {
        scanner.close();
    }

    /**
     * Between them, these have every table version and kind of storage, and every index that the writer keeps. In 29 a
     * failed write with a promoted column is rolled back, and archival then passes its instant.
     */
    @ParameterizedTest
    @ValueSource(longs = {1, 3, 5, 6, 29})
    void agreesWithTheModel(long seed) {
        DifferentialRun.Result result = new DifferentialRun(scanner, seed).run();
        assertThat(result.hudiFault()).isEmpty();
        assertThat(result.queries()).isPositive();
    }
}
