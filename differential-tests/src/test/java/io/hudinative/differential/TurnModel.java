/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.writer.Column;
import io.hudinative.writer.Row;
import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The rows that a {@link TurnTable} must have, and the source of new ones. Unlike {@link TableModel} it knows nothing of
 * logs, because a statement must do what it says whatever the files hold. No key is in two partitions.
 */
final class TurnModel {
    static final List<Integer> PARTITIONS = List.of(10, 140, 400);
    // The keys are so few that deleted ones often come back.
    private static final int KEYS = 60;

    private final TurnTable table;
    private final Dice dice;
    private final Map<Integer, Row> rows = new TreeMap<>();
    private final Map<Integer, Integer> greatestOrderings = new HashMap<>();

    TurnModel(TurnTable table, Dice dice) {
        this.table = table;
        this.dice = dice;
    }

    List<Row> rows() {
        return List.copyOf(rows.values());
    }

    List<Row> rows(Predicate<Row> condition) {
        return rows.values().stream().filter(condition).toList();
    }

    Optional<Row> find(int id) {
        return Optional.ofNullable(rows.get(id));
    }

    /** Returns the greatest ordering value that any version of the key has had, or empty if it was never written. */
    Optional<Integer> greatestOrdering(int id) {
        return Optional.ofNullable(greatestOrderings.get(id));
    }

    void put(Row row) {
        rows.put(row.id(), row);
        greatestOrderings.merge(row.id(), row.ordering(), Math::max);
    }

    void upsert(Row row) {
        if (!table.layout().merge().ordered()
                || find(row.id()).filter(old -> old.ordering() > row.ordering()).isEmpty()) {
            put(row);
        }
    }

    void remove(Collection<Row> removed) {
        removed.forEach(row -> rows.remove(row.id()));
    }

    void reset(Collection<Row> others) {
        rows.clear();
        others.forEach(this::put);
    }

    /** Returns up to so many of the table's rows, and at least one unless it is empty. */
    List<Row> someRows(int most) {
        return dice.shuffled(rows()).stream().limit(dice.between(1, most)).toList();
    }

    /** Returns rows with different keys. That of a known key stays in its partition, and may be the older version. */
    List<Row> newVersions(int count) {
        return dice.shuffled(keys()).stream().limit(count).map(this::newVersion).toList();
    }

    /** Returns the keys that the table does not have, in any order. */
    List<Integer> freeKeys() {
        List<Integer> free = new ArrayList<>(keys());
        free.removeAll(rows.keySet());
        return dice.shuffled(free);
    }

    Row newVersion(int id) {
        Map<Column, Integer> ranks = new EnumMap<>(Column.class);
        table.columns().list().stream()
                .filter(column -> column.payload() && dice.chance(85))
                .forEach(column -> ranks.put(column, dice.rank()));
        ranks.put(Column.ID, id);
        ranks.put(Column.TS, dice.rankNear(find(id).map(Row::ordering).orElse(ValueType.ZERO + 100) + 1, 5));
        if (table.partitioned()) {
            ranks.put(Column.PART, find(id).flatMap(old -> old.get(Column.PART)).orElse(dice.oneOf(PARTITIONS)));
        }
        return new Row(ranks);
    }

    /** Returns the row in any partition. */
    Row moved(Row row) {
        return table.partitioned() ? row.with(Column.PART, dice.oneOf(PARTITIONS)) : row;
    }

    private static List<Integer> keys() {
        return IntStream.range(0, KEYS)
                .mapToObj(key -> ValueType.ZERO - 5 + key)
                .toList();
    }
}
