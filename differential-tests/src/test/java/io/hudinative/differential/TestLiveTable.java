/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.TableLayout.Feature;
import io.hudinative.writer.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** SQL over a table that is written between the queries. */
final class TestLiveTable {
    private static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.LONG, Column.TS, ValueType.LONG, Column.QUANTITY, ValueType.INT));

    private final TestLake lake = TestLake.shared();

    @Test
    void showsAWriteAsSoonAsItIsCommitted() {
        TableLayout layout = new TableLayout(
                9,
                TableLayout.Storage.MERGE_ON_READ,
                TableLayout.Merge.EVENT_TIME,
                Set.of(Feature.METADATA_TABLE, Feature.RECORD_INDEX));
        HudiWriter writer = new HudiWriter(lake.folder("live"), layout, COLUMNS);
        writer.write(Batch.upsert(COLUMNS, List.of(row(1, 10), row(2, 20))));
        assertThat(quantities()).containsExactlyInAnyOrder(10, 20);

        HudiWriter.PendingWrite update = writer.begin(Batch.upsert(COLUMNS, List.of(row(1, 11))));
        assertThat(quantities()).containsExactlyInAnyOrder(10, 20);
        writer.commit(update);
        assertThat(quantities()).containsExactlyInAnyOrder(11, 20);

        writer.write(Batch.delete(COLUMNS, List.of(row(2, 0))));
        assertThat(quantities()).containsExactly(11);
    }

    private List<Integer> quantities() {
        return lake.query("SELECT quantity FROM live WHERE id IN (1, 2)")
                .getOnlyColumn()
                .map(Integer.class::cast)
                .toList();
    }

    private static Row row(int id, int quantity) {
        return new Row(Map.of(
                Column.ID, ValueType.ZERO + id, Column.TS, ValueType.ZERO, Column.QUANTITY, ValueType.ZERO + quantity));
    }
}
