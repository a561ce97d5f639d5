/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each of 40 file groups has a log that deletes its latest row, so Hudi's statistics prove none of the latest rows. */
final class TestRankingSummaries {
    private static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.LONG, Column.TS, ValueType.LONG, Column.PART, ValueType.LONG));
    private static final int GROUPS = 40;

    private final TestLake lake = TestLake.shared();

    private static Row row(int id) {
        return new Row(Map.of(Column.ID, id, Column.TS, id, Column.PART, id / 4));
    }

    @Test
    void theCoordinatorsSummariesRuleSlicesOutAndLoseNoRow() throws Exception {
        TableLayout layout = new TableLayout(
                9,
                TableLayout.Storage.MERGE_ON_READ,
                TableLayout.Merge.COMMIT_TIME,
                Set.of(TableLayout.Feature.METADATA_TABLE, TableLayout.Feature.COLUMN_STATS));
        HudiWriter writer = new HudiWriter(lake.folder("ranked"), layout, COLUMNS);
        writer.write(Batch.upsert(
                COLUMNS,
                IntStream.range(0, 4 * GROUPS)
                        .mapToObj(TestRankingSummaries::row)
                        .toList()));
        writer.write(Batch.delete(
                COLUMNS,
                IntStream.range(0, GROUPS).mapToObj(group -> row(4 * group + 3)).toList()));

        try (QueryRunner cluster = lake.startCluster(1)) {
            lake.addCatalog(
                    cluster, "checked", Map.of("hudi.facts.max-check-size", "1TB", "hudi.facts.max-size", "0B"));
            Session session = TestLake.session().setCatalog("checked").build();
            Session plain = TestLake.session()
                    .setCatalogSessionProperty("hudi", "topn_pushdown_enabled", "false")
                    .build();
            for (String order : List.of("ts DESC", "ts", "ts DESC NULLS FIRST, id")) {
                String sql = "SELECT id FROM ranked ORDER BY %s LIMIT 7".formatted(order);
                List<MaterializedRow> expected = lake.query(plain, sql).getMaterializedRows();
                assertThat(QueryTrace.of(cluster, session, sql).count("plan.slicesSelected"))
                        .isGreaterThanOrEqualTo(GROUPS);
                assertEventually(
                        () -> assertThat(QueryTrace.of(cluster, session, sql).count("plan.slicesSelected"))
                                .isLessThan(10));
                assertThat(cluster.execute(session, sql)).hasSize(7).containsExactlyElementsOf(expected);
            }
        }
    }
}
