/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.live;

import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The batches that the live writer commits in turn. Each puts its number into the row of id 0, so an answer names its
 * own snapshot.
 */
record LiveBatches(long seed) {
    static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.LONG, Column.TS, ValueType.LONG, Column.QUANTITY, ValueType.INT));
    static final int IDS = 120;
    private static final int CHANGES = 25;

    record Item(long id, long batch, int quantity) {}

    Batch batch(int number) {
        Random random = new Random(seed * 1_000_003 + number);
        List<Batch.Change> changes = new ArrayList<>(List.of(change(0, number, 0, false)));
        for (int id : random.ints(1, IDS)
                .distinct()
                .limit(number == 1 ? IDS / 2 : CHANGES)
                .toArray()) {
            changes.add(change(id, number, random.nextInt(100), number > 1 && random.nextInt(6) == 0));
        }
        return new Batch(Batch.Operation.UPSERT, COLUMNS, changes);
    }

    /** The table's rows once that many batches are committed. */
    List<Item> itemsAfter(long batches) {
        SortedMap<Long, Item> items = new TreeMap<>();
        for (int number = 1; number <= batches; number++) {
            for (Batch.Change change : batch(number).changes()) {
                Item item = item(change.row());
                items.compute(item.id(), (_, _) -> change.delete() ? null : item);
            }
        }
        return List.copyOf(items.values());
    }

    static Item item(Row row) {
        return new Item(
                row.id() - ValueType.ZERO,
                row.ordering() - ValueType.ZERO,
                row.get(Column.QUANTITY).orElseThrow() - ValueType.ZERO);
    }

    private static Batch.Change change(int id, int batch, int quantity, boolean delete) {
        return new Batch.Change(
                new Row(Map.of(
                        Column.ID,
                        ValueType.ZERO + id,
                        Column.TS,
                        ValueType.ZERO + batch,
                        Column.QUANTITY,
                        ValueType.ZERO + quantity)),
                delete);
    }
}
