/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** @param ranks the value of each column that is not null; see {@link ValueType} */
public record Row(Map<Column, Integer> ranks) {
    public Row {
        ranks = Maps.immutableEnumMap(ranks);
    }

    public Optional<Integer> get(Column column) {
        return Optional.ofNullable(ranks.get(column));
    }

    public int id() {
        return ranks.get(Column.ID);
    }

    public int ordering() {
        return ranks.get(Column.TS);
    }

    public Row with(Column column, int rank) {
        return new Row(Map.of(column, rank)).filledFrom(this);
    }

    public Row only(Set<Column> columns) {
        return new Row(Maps.filterKeys(ranks, columns::contains));
    }

    /** Returns this row with its nulls replaced by the other row's values. */
    public Row filledFrom(Row other) {
        return new Row(ImmutableMap.<Column, Integer>builder()
                .putAll(other.ranks)
                .putAll(ranks)
                .buildKeepingLast());
    }

    @Override
    public String toString() {
        return ranks.toString();
    }
}
