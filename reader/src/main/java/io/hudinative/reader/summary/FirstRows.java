/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.ValueOrder;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Keeps the sort keys of the best rows seen so far for an {@code ORDER BY} with a {@code LIMIT}. It is not thread-safe.
 */
final class FirstRows {
    private final Ranking ranking;
    private final ValueOrder[] orders;
    private final PriorityQueue<Row> lastOnTop;

    /** @param source the index of the slice that the row came from */
    record Row(Page keys, int position, int source) {}

    FirstRows(Ranking ranking) {
        this.ranking = ranking;
        this.orders = ranking.keys().stream().map(Ranking.Key::valueOrder).toArray(ValueOrder[]::new);
        this.lastOnTop = new PriorityQueue<>((left, right) -> compare(right.keys(), right.position(), left));
    }

    /** Returns the sort keys of the stream's best rows, in order, and closes the stream. */
    static Page of(Ranking ranking, PageStream keys) {
        List<Type> types = Blocks.types(ranking.columns());

        FirstRows rows = new FirstRows(ranking);
        keys.forEach(page -> {
            if (rows.add(page.getPage(), 0)) {
                // The kept rows are copied, so that they do not keep the stream's pages in memory.
                Page first = rows.sorted(types);
                rows.lastOnTop.clear();
                rows.add(first, 0);
            }
        });
        return rows.sorted(types);
    }

    /** Offers a page of sort keys, and returns whether any of its rows was kept. */
    boolean add(Page keys, int source) {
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
        return taken;
    }

    /** Returns whether a row could still be kept if its first sort key is at best this bound. */
    boolean admits(Block bound) {
        if (!full()) {
            return true;
        }
        Row last = lastOnTop.element();
        int comparison = orders[0].compare(bound, 0, last.keys().getBlock(0), last.position());
        return comparison < 0 || (comparison == 0 && orders.length > 1);
    }

    List<Row> inOrder() {
        return lastOnTop.stream().sorted(lastOnTop.comparator().reversed()).toList();
    }

    int compare(Page keys, int position, Row other) {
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

    private Page sorted(List<Type> types) {
        PageBuilder page = new PageBuilder(lastOnTop.size(), types);
        for (Row row : inOrder()) {
            page.declarePosition();
            for (int key = 0; key < types.size(); key++) {
                Blocks.append(row.keys().getBlock(key), row.position(), page.getBlockBuilder(key));
            }
        }
        return page.build();
    }
}
