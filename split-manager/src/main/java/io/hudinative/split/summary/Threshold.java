/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import io.hudinative.metadata.summary.ValueOrder;
import io.trino.spi.block.Block;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Tracks a value of the first sort key that enough rows are known to reach. A row that sorts after this value cannot be
 * among the first rows.
 */
final class Threshold {
    private final ValueOrder order;
    private final long wanted;
    private final NavigableMap<Block, Long> rows;
    private long total;

    Threshold(ValueOrder order, long wanted) {
        this.order = order;
        this.wanted = wanted;
        this.rows = new TreeMap<>(order);
    }

    /** Records that {@code count} more rows sort no later than the value. */
    void add(Block value, long count) {
        rows.merge(value, count, Long::sum);
        total += count;
        while (total - rows.lastEntry().getValue() >= wanted) {
            total -= rows.pollLastEntry().getValue();
        }
    }

    boolean excludes(Block value) {
        return total >= wanted && order.compare(value, rows.lastKey()) > 0;
    }
}
