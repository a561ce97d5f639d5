/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The catalog {@code options} has the keys of the footers and of {@code salary}, but not that of {@code card}.
 * {@code hudi} has none.
 */
@ExtendWith(OperationsLake.Shared.class)
final class TestEncryptedTables {
    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_encrypted", "v9_cow_encrypted_columns"})
    void columnsWithTheirKeysReadAndAnotherFailsByName(String name, OperationsLake lake) throws Exception {
        String table = lake.table("encrypted/" + name);
        JsonNode answers = new ObjectMapper()
                .readTree(Project.ROOT
                        .resolve("test-tables/encrypted/%s/answers.json".formatted(name))
                        .toFile());
        List<List<String>> expected =
                Lists.transform(Rows.of(answers.get("snapshot")).values(), row -> row.subList(0, 3));
        assertThat(lake.query("options", "SELECT id, ts, salary FROM " + table))
                .hasSize(197)
                .containsExactlyInAnyOrderElementsOf(expected);
        for (int round = 0; round < 3; round++) {
            assertThat(lake.column("options", "SELECT salary FROM %s WHERE id IN (2, 77, 150)".formatted(table)))
                    .containsExactlyInAnyOrder("7707", "15009");
        }
        assertThat(lake.value("options", "SELECT id FROM %s WHERE salary = 8807".formatted(table)))
                .isEqualTo("88");
        assertThat(lake.value("options", "SELECT max(salary) FROM " + table)).isEqualTo("19907");
        assertThatThrownBy(() -> lake.query("options", "SELECT id FROM %s WHERE card > '~'".formatted(table)))
                .hasMessageContaining("Cannot decrypt column card in ");
        for (String sql : List.of("SELECT card FROM ", "SELECT count(card) FROM ", "TABLE ")) {
            assertThatThrownBy(() -> lake.query("options", sql + table))
                    .hasMessageContaining("Cannot decrypt column card in ");
        }
    }

    @Test
    void catalogWithoutKeysGetsNothingThatAnotherHasDecrypted(OperationsLake lake) throws Exception {
        String columns = lake.table("encrypted/v9_cow_encrypted_columns");
        String footers = lake.table("encrypted/v9_mor_encrypted");
        for (String sql : List.of("SELECT salary FROM ", "SELECT max(salary) FROM ")) {
            assertThat(lake.query("options", sql + columns)).isNotEmpty();
            assertThat(lake.query("options", sql + footers)).isNotEmpty();
            assertThatThrownBy(() -> lake.query("hudi", sql + columns))
                    .hasMessageContainingAll("Cannot decrypt column salary", "pme.environment-key-retriever.enabled");
            assertThatThrownBy(() -> lake.query("hudi", sql + footers))
                    .hasMessageContainingAll("Cannot decrypt", "footer")
                    .hasMessageNotContaining("damaged");
        }
        assertThat(lake.value("hudi", "SELECT sum(id) FROM " + columns)).isEqualTo("19894");
    }
}
