/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Draws the rows of writes. Keys are few and ordering values close, so that late, tied and repeated changes are common.
 * The other values of one write lie together, so that statistics tell files apart.
 */
final class BatchGenerator {
    private static final List<Optional<Integer>> PARTITIONS =
            List.of(Optional.of(10), Optional.of(300), Optional.of(700), Optional.empty());

    private final Dice dice;
    private final TableModel model;
    private final int firstInserts;
    private final List<Optional<Integer>> partitions;
    private final Map<Integer, Optional<Integer>> partitionsById = new HashMap<>();
    private final List<Integer> ids = new ArrayList<>();
    private int clock = ValueType.ZERO - 2;

    BatchGenerator(Dice dice, TableLayout layout, Columns columns, TableModel model) {
        this.dice = dice;
        this.model = model;
        // Parquet's writer looks at its sizes every hundred rows.
        this.firstInserts = layout.has(TableLayout.Feature.SMALL_BLOCKS) ? 280 : 30;
        int first = dice.between(0, 2);
        this.partitions =
                columns.type(Column.PART) == null ? List.of(Optional.empty()) : PARTITIONS.subList(first, first + 2);
    }

    Batch inserts(Columns columns) {
        int count = ids.isEmpty() ? firstInserts : dice.between(1, 15);
        return batch(Batch.Operation.INSERT, columns, newIds(count), 0);
    }

    /** @param mayMove whether a deleted id may come back in another partition */
    Batch upserts(Columns columns, boolean mayMove) {
        Set<Integer> chosen = knownIds(dice.between(1, 30));
        if (mayMove) {
            Set<Integer> live = model.snapshot().stream().map(Row::id).collect(toImmutableSet());
            Sets.difference(chosen, live).forEach(id -> partitionsById.put(id, dice.oneOf(partitions)));
        }
        chosen.addAll(newIds(dice.chance(30) ? dice.between(1, 8) : 0));
        return batch(Batch.Operation.UPSERT, columns, chosen, dice.oneOf(List.of(0, 0, 30, 30, 100)));
    }

    Batch deletes(Columns columns) {
        return batch(Batch.Operation.DELETE, columns, knownIds(dice.between(1, 20)), 100);
    }

    /** Returns the ids that get most of the changes, so that one key is changed many times. */
    List<Integer> busiestIds() {
        return List.copyOf(ids.subList(0, 16));
    }

    private Set<Integer> knownIds(int count) {
        Set<Integer> chosen = new LinkedHashSet<>();
        for (int index = 0; index < count; index++) {
            chosen.add(dice.oneOf(dice.chance(70) ? busiestIds() : ids));
        }
        chosen.removeAll(model.idsHiddenFromWriter());
        return chosen.isEmpty() ? newIds(1) : chosen;
    }

    private Set<Integer> newIds(int count) {
        Set<Integer> chosen = new LinkedHashSet<>();
        while (chosen.size() < count) {
            int id = dice.rank();
            if (!partitionsById.containsKey(id)) {
                partitionsById.put(id, dice.oneOf(partitions));
                chosen.add(id);
            }
        }
        ids.addAll(chosen);
        return chosen;
    }

    private Batch batch(Batch.Operation operation, Columns columns, Set<Integer> chosen, int percentDeletes) {
        clock += dice.between(0, 1);
        List<Map<Column, Integer>> rows = new ArrayList<>();
        for (int id : chosen) {
            Map<Column, Integer> row = new EnumMap<>(Map.of(Column.ID, id, Column.TS, dice.rankNear(clock, 3)));
            partitionsById.get(id).ifPresent(partition -> row.put(Column.PART, partition));
            rows.add(row);
        }
        for (Column column : Iterables.filter(columns.list(), Column::payload)) {
            int centre = dice.rank();
            int percentNulls = dice.oneOf(List.of(0, 0, 0, 40, 100));
            rows.stream()
                    .filter(_ -> !dice.chance(percentNulls))
                    .forEach(row -> row.put(column, dice.rankNear(centre, 20)));
        }
        return new Batch(
                operation,
                columns,
                rows.stream()
                        .map(row -> new Batch.Change(new Row(row), dice.chance(percentDeletes)))
                        .toList());
    }
}
