/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.testing.MaterializedResult;
import io.trino.testing.TransactionBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class TestHudiMetadata {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @EnumSource(IsolationLevel.class)
    void transactionsAreAtMostRepeatableRead(IsolationLevel level) {
        String sql = "TABLE " + lake.table("v9_mor_event_time");
        Function<Session, MaterializedResult> query = inside -> lake.query(inside, sql);
        TransactionBuilder transaction = TransactionBuilder.transaction(
                        lake.runner().getTransactionManager(),
                        lake.runner().getPlannerContext().getMetadata(),
                        lake.runner().getAccessControl())
                .withIsolationLevel(level);
        Session session = TestLake.session().build();
        if (level == IsolationLevel.SERIALIZABLE) {
            assertThatThrownBy(() -> transaction.execute(session, query))
                    .hasMessageContaining("does not meet requested isolation level SERIALIZABLE");
        } else {
            assertThat(transaction.execute(session, query)).isNotEmpty();
        }
    }

    @Test
    void metaColumnsComeFirstAndPartitionColumnsLast() {
        assertThat(lake.query("SELECT * FROM " + lake.table("v9_mor_event_time"))
                        .getColumnNames())
                .containsExactly(
                        "_hoodie_commit_time",
                        "_hoodie_commit_seqno",
                        "_hoodie_record_key",
                        "_hoodie_partition_path",
                        "_hoodie_file_name",
                        "id",
                        "name",
                        "price",
                        "qty",
                        "ts",
                        "_hoodie_is_deleted",
                        "region");
    }

    @Test
    void commentsComeFromTheFirstSchemaIfCommitsLackThem() throws IOException {
        TestLake shared = TestLake.shared();
        Files.writeString(
                shared.copy("v9_cow_trips", "commented").resolve(".hoodie/hoodie.properties"),
                """

                hoodie.table.create.schema={"type":"record","name":"r","fields":[{"name":"fare","type":"double","doc":"in euros"}]}
                """,
                StandardOpenOption.APPEND);
        assertThat(shared.query("DESCRIBE commented").getMaterializedRows())
                .filteredOn(row -> !row.getField(3).equals(""))
                .extracting(row -> row.getField(0) + " " + row.getField(3))
                .containsExactly("fare in euros");
    }
}
