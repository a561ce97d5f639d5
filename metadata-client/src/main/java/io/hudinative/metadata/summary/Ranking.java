/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import com.google.common.collect.ImmutableList;
import io.hudinative.format.type.ColumnReference;
import io.trino.spi.connector.SortOrder;
import java.util.List;

/**
 * An {@code ORDER BY} with a {@code LIMIT}: the first {@code count} rows by the keys. Of rows that tie, any will do.
 */
public record Ranking(List<Key> keys, int count) implements SummaryQuery {
    public record Key(ColumnReference column, SortOrder order) {
        public ValueOrder valueOrder() {
            return ValueOrder.of(column, order);
        }

        @Override
        public String toString() {
            return column + " " + order;
        }
    }

    public Ranking {
        keys = ImmutableList.copyOf(keys);
    }

    @Override
    public List<ColumnReference> outputs() {
        return keys.stream().map(Key::column).toList();
    }

    @Override
    public String toString() {
        return "top %s by %s".formatted(count, keys);
    }
}
