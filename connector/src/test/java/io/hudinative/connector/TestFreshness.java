/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.testing.TransactionBuilder.transaction;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.WithheldCommit;
import io.trino.spi.StandardErrorCode;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestFreshness {
    /** The table's last commit deletes this row. */
    private static final String DELETED_LAST = "id = 2";

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({"v6_mor_event_time, 7, 0, 1", "v9_mor_event_time, 2, 1, 0"})
    void commitShowsInTheNextQuery(String source, int id, int rowsBefore, int rowsAfter) throws IOException {
        String table = "fresh_" + source;
        WithheldCommit commit = WithheldCommit.newestOf(lake.copy(source, table));
        assertThat(rows(table + " WHERE id = " + id)).hasSize(rowsBefore);
        assertThat(rows(table).size()).isNotEqualTo(rows(lake.table(source)).size());

        commit.complete();

        assertThat(rows(table + " WHERE id = " + id)).hasSize(rowsAfter);
        assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(rows(source));
    }

    @Test
    void transactionKeepsTheSnapshotOfItsFirstRead() throws IOException {
        WithheldCommit commit = WithheldCommit.newestOf(lake.copy("v9_mor_event_time", "fresh_pinned"));
        QueryRunner runner = lake.runner();

        transaction(runner.getTransactionManager(), runner.getPlannerContext().getMetadata(), runner.getAccessControl())
                .repeatableRead()
                .execute(TestLake.session().build(), session -> {
                    List<MaterializedRow> first =
                            lake.query(session, "SELECT * FROM fresh_pinned").getMaterializedRows();

                    commit.complete();

                    assertThat(rows("fresh_pinned WHERE " + DELETED_LAST)).isEmpty();
                    assertThat(lake.query(session, "SELECT * FROM fresh_pinned WHERE " + DELETED_LAST))
                            .hasSize(1);
                    assertThat(lake.query(session, "SELECT * FROM fresh_pinned"))
                            .containsExactlyInAnyOrderElementsOf(first);
                });
    }

    @Test
    void queryThatNamesATableTwiceListsItsTimelineOnce() {
        String table = lake.table("v9_mor_event_time");
        rows(table);

        QueryTrace join = QueryTrace.of(
                lake.runner(),
                TestLake.session().build(),
                "SELECT a.name FROM %1$s a JOIN %1$s b ON a.qty = b.qty".formatted(table));

        assertThat(join.listedFolders()).containsOnlyOnce(".hoodie/timeline");
    }

    @Test
    void tableCanBeDroppedAndCreatedAgainWithOtherColumns() throws IOException {
        Path folder = lake.copy("v9_mor_event_time", "fresh_recreated");
        assertThat(rows("fresh_recreated")).isNotEmpty();

        Files.move(folder, lake.root().resolve("fresh_dropped"));
        assertTrinoExceptionThrownBy(() -> rows("fresh_recreated")).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);

        lake.copy("v9_mor_trips", "fresh_recreated");
        assertThat(rows("fresh_recreated")).containsExactlyInAnyOrderElementsOf(rows(lake.table("v9_mor_trips")));
    }

    private List<MaterializedRow> rows(String from) {
        return lake.query("SELECT * FROM " + from).getMaterializedRows();
    }
}
