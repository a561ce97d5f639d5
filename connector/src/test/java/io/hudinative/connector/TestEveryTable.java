/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.trino.Session;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each folder of test-tables/ against its answers.json. */
@Tag("slow")
final class TestEveryTable {
    private static final Session DEFAULT = TestLake.session().build();
    private static final Session READ_OPTIMIZED = TestLake.session()
            .setCatalogSessionProperty("hudi", "read_optimized", "true")
            .build();
    // Without the cache, or this would be served the merge that the snapshot left there.
    private static final Session CRAMPED = TestLake.session()
            .setCatalogSessionProperty("hudi", "merge_max_memory", "1kB")
            .setCatalogSessionProperty("hudi", "max_split_size", "2kB")
            .setCatalogSessionProperty("hudi", "merge_cache_enabled", "false")
            .build();

    private final TestLake lake = TestLake.shared();

    static Stream<String> readable() {
        return TestTables.names().stream()
                .filter(name -> Answers.of(name).refusal().isEmpty());
    }

    static Stream<String> withReadOptimizedAnswer() {
        return readable().filter(name -> Answers.of(name).readOptimized().isPresent());
    }

    static Stream<String> refused() {
        return TestTables.names().stream()
                .filter(name -> Answers.of(name).refusal().isPresent());
    }

    @ParameterizedTest
    @MethodSource("readable")
    void snapshot(String name) {
        Answers.of(name).snapshot().assertReadFrom(DEFAULT, lake.table(name));
    }

    @ParameterizedTest
    @MethodSource("readable")
    void snapshotInSmallSplitsAndLittleMemory(String name) {
        Answers.of(name).snapshot().assertReadFrom(CRAMPED, lake.table(name));
    }

    @ParameterizedTest
    @MethodSource("withReadOptimizedAnswer")
    void readOptimized(String name) {
        Answers.of(name).readOptimized().orElseThrow().assertReadFrom(READ_OPTIMIZED, lake.table(name));
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("refused")
    void refusalNamesTheCause(String name) {
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + lake.table(name)))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContaining(Answers.of(name).refusal().orElseThrow());
    }
}
