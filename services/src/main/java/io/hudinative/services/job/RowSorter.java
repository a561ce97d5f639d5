/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import static java.lang.Math.ceilDiv;

import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.merge.OrderingValues;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sorts more rows than fit in memory. It deals them into ranges that each do fit, and sorts range by range. */
final class RowSorter {
    private static final int SAMPLES_PER_RANGE = 64;
    private static final int OUTPUT_ROWS = 4096;

    private final WriteTask task;
    private final List<ColumnReference> columns;
    private final OrderingValues encoder;
    private final List<Type> types;

    RowSorter(WriteTask task, List<ColumnReference> sortedBy) {
        this.task = task;
        // The sequence number comes last, so that even rows with equal values can be split between ranges.
        this.columns = Stream.concat(
                        sortedBy.stream(), Stream.of(task.layout().columns().get(RowLayout.SEQUENCE)))
                .toList();
        this.encoder = new OrderingValues(columns, false);
        this.types = Blocks.types(task.layout().columns());
    }

    void sort(Consumer<Consumer<Page>> input, Consumer<Page> output) {
        try (RowSpool<Integer> all = new RowSpool<>(types, task.bufferBytes());
                RowSpool<Integer> ranges = new RowSpool<>(types, task.bufferBytes())) {
            input.accept(page -> all.add(0, page));
            if (all.keys().isEmpty()) {
                return;
            }
            List<Slice> bounds = bounds(all.pages(0));
            for (Page page : all.pages(0)) {
                Map<Integer, IntArrayList> positions = new HashMap<>();
                Slice[] keys = keys(page);
                for (int position = 0; position < keys.length; position++) {
                    int found = Collections.binarySearch(bounds, keys[position]);
                    positions
                            .computeIfAbsent(found < 0 ? -found - 1 : found, _ -> new IntArrayList())
                            .add(position);
                }
                positions.forEach((range, chosen) -> ranges.add(range, RowLayout.take(page, chosen)));
            }
            ranges.keys().stream().sorted().forEach(range -> sortInMemory(ranges.pages(range), output));
        }
    }

    private List<Slice> bounds(Iterable<Page> pages) {
        List<Slice> sample = new ArrayList<>();
        double due = 0;
        for (Page page : pages) {
            Slice[] keys = keys(page);
            for (Slice key : keys) {
                due += (double) SAMPLES_PER_RANGE * page.getSizeInBytes() / keys.length / task.bufferBytes();
                if (due >= 1) {
                    sample.add(key);
                    due %= 1;
                }
            }
        }
        sample.sort(null);
        return IntStream.range(1, ceilDiv(sample.size(), SAMPLES_PER_RANGE))
                .mapToObj(range -> sample.get(range * SAMPLES_PER_RANGE))
                .distinct()
                .toList();
    }

    private void sortInMemory(Iterable<Page> pages, Consumer<Page> output) {
        PageBuilder builder = new PageBuilder(types);
        pages.forEach(page -> Blocks.appendAll(page, builder));
        Page rows = builder.build();
        Slice[] keys = keys(rows);
        int[] order = IntStream.range(0, keys.length).toArray();
        IntArrays.mergeSort(order, (left, right) -> keys[left].compareTo(keys[right]));
        for (int start = 0; start < order.length; start += OUTPUT_ROWS) {
            output.accept(rows.copyPositions(order, start, Math.min(OUTPUT_ROWS, order.length - start)));
        }
    }

    private Slice[] keys(Page rows) {
        Page chosen = task.layout().select(rows, columns);
        Block[] values =
                IntStream.range(0, columns.size()).mapToObj(chosen::getBlock).toArray(Block[]::new);
        return IntStream.range(0, rows.getPositionCount())
                .mapToObj(position -> encoder.encode(values, position))
                .toArray(Slice[]::new);
    }
}
