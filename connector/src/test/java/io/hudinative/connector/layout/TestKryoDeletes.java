/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The tables of bin/legacy-writer. Ids 1, 2, 3 and 5 have newer deletes, and id 7 one that is older than its update. */
final class TestKryoDeletes {
    private final TestLake lake = TestLake.shared();

    static Stream<String> withOrderingValues() {
        return TestTables.names().stream().filter(name -> name.matches("v[45]_mor_kryo_.*"));
    }

    @ParameterizedTest
    @MethodSource("withOrderingValues")
    void anOlderDeleteLoses(String table) {
        assertThat(lake.query("SELECT name FROM " + lake.table(table)).getOnlyColumn())
                .containsExactlyInAnyOrder("v5-4", "v5-6", "v5-7");
    }

    @Test
    void deletesOfHudi010HaveNoOrderingValueAndAlwaysWin() {
        assertThat(lake.query("SELECT name FROM " + lake.table("v3_mor_kryo_long"))
                        .getOnlyColumn())
                .containsExactlyInAnyOrder("v5-4", "v5-6");
    }
}
