/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Keeps the sort keys of the best rows seen so far for an {@code ORDER BY} with a {@code LIMIT}. It is not thread-safe.
 */
public final class FirstRows {
    private final Ranking ranking;
    private final ValueOrder[] orders;
    private final PriorityQueue<Row> lastOnTop;
    private long retainedBytes;

    /** @param source the index of the slice that the row came from */
    public record Row(Page keys, int position, int source) {}

    public FirstRows(Ranking ranking) {
        this.ranking = ranking;
        this.orders = ranking.keys().stream().map(Ranking.Key::valueOrder).toArray(ValueOrder[]::new);
        this.lastOnTop = new PriorityQueue<>((left, right) -> compare(right.keys(), right.position(), left));
    }

    /** Offers a page of sort keys. The rows that are kept are copied, so that they do not keep the page in memory. */
    public void add(Page keys, int source) {
        int count = keys.getPositionCount();
        // Rows are often stored in time order. Starting from the better end of the page rejects most of them with one
        // comparison.
        boolean backwards = count > 1 && compare(keys, count - 1, new Row(keys, 0, source)) < 0;
        boolean taken = false;
        for (int step = 0; step < count; step++) {
            int position = backwards ? count - 1 - step : step;
            if (!full() || compare(keys, position, lastOnTop.element()) < 0) {
                if (full()) {
                    lastOnTop.remove();
                }
                lastOnTop.add(new Row(keys, position, source));
                taken = true;
            }
        }
        if (taken) {
            List<Row> kept =
                    lastOnTop.stream().filter(row -> row.keys().equals(keys)).toList();
            lastOnTop.removeIf(row -> row.keys().equals(keys));
            kept.forEach(row -> lastOnTop.add(new Row(keys.getSingleValuePage(row.position()), 0, source)));
            retainedBytes = lastOnTop.stream()
                    .mapToLong(row -> row.keys().getRetainedSizeInBytes())
                    .sum();
        }
    }

    public long retainedBytes() {
        return retainedBytes;
    }

    /** Returns whether a row could still be kept if its first sort key is at best this bound. */
    public boolean admits(Block bound) {
        if (!full()) {
            return true;
        }
        Row last = lastOnTop.element();
        int comparison = orders[0].compare(bound, 0, last.keys().getBlock(0), last.position());
        return comparison < 0 || (comparison == 0 && orders.length > 1);
    }

    public List<Row> inOrder() {
        return lastOnTop.stream().sorted(lastOnTop.comparator().reversed()).toList();
    }

    public int compare(Page keys, int position, Row other) {
        int comparison = 0;
        for (int key = 0; key < orders.length && comparison == 0; key++) {
            comparison = orders[key].compare(
                    keys.getBlock(key), position, other.keys().getBlock(key), other.position());
        }
        return comparison;
    }

    private boolean full() {
        return lastOnTop.size() == ranking.count();
    }

    public Page sorted() {
        List<Type> types = ranking.outputs().stream()
                .map(column -> TrinoTypes.of(column.type()))
                .toList();
        PageBuilder page = new PageBuilder(lastOnTop.size(), types);
        for (Row row : inOrder()) {
            page.declarePosition();
            for (int key = 0; key < types.size(); key++) {
                Block values = row.keys().getBlock(key);
                page.getBlockBuilder(key)
                        .append(values.getUnderlyingValueBlock(), values.getUnderlyingValuePosition(row.position()));
            }
        }
        return page.build();
    }
}
