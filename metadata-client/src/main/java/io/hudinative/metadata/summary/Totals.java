/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static io.trino.spi.type.BigintType.BIGINT;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Accumulates the result of a {@link Aggregation#partial partial} aggregation from rows, from slices' summaries and
 * from other such results. It is not thread-safe.
 */
public final class Totals {
    private static final int BYTES_PER_VALUE = 250;

    private final Aggregation aggregation;
    private final List<Aggregate> aggregates;
    private final List<Supplier<Total>> factories;
    private final Map<List<NullableValue>, List<Total>> groups = new HashMap<>();

    public Totals(Aggregation aggregation) {
        this.aggregation = aggregation;
        this.aggregates = aggregation.aggregates();
        this.factories = aggregates.stream().map(Total::factory).toList();
        if (aggregation.groups().isEmpty()) {
            group(List.of());
        }
    }

    /** @param rows has the columns of {@link Aggregation#inputs} */
    public void addRows(Page rows) {
        List<ColumnReference> inputs = aggregation.inputs();
        List<ValueOrder> keyOrders =
                aggregation.groups().stream().map(ValueOrder::greatestFirst).toList();
        for (int from = 0, to; from < rows.getPositionCount(); from = to) {
            to = rows.getPositionCount();
            for (int channel = 0; channel < keyOrders.size(); channel++) {
                to = endOfRun(keyOrders.get(channel), rows.getBlock(channel), from, to);
            }
            List<Total> group = group(aggregation.groupOf(rows, from));
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                ColumnReference argument = aggregates.get(aggregate).argument().orElse(null);
                if (argument == null) {
                    ((Total.Count) group.get(aggregate)).add(to - from);
                } else {
                    group.get(aggregate).addValues(rows.getBlock(inputs.indexOf(argument)), from, to);
                }
            }
        }
    }

    private static int endOfRun(ValueOrder order, Block values, int from, int limit) {
        int end = from + 1;
        while (end < limit && order.compare(values, from, values, end) == 0) {
            end++;
        }
        return end;
    }

    /**
     * @param summary is one slice's result of {@code stored}, which {@link Aggregation#perSlice} gave for its folder
     */
    public void addSummary(Folder folder, Aggregation stored, Page summary) {
        int firstAggregate = stored.groups().size();
        for (int position = 0; position < summary.getPositionCount(); position++) {
            long rows = BIGINT.getLong(summary.getBlock(firstAggregate), position);
            if (rows == 0) {
                continue;
            }
            List<NullableValue> storedKey = stored.groupOf(summary, position);
            List<Total> group = group(aggregation.groups().stream()
                    .map(column -> folder.value(column)
                            .orElseGet(() -> storedKey.get(stored.groups().indexOf(column))))
                    .toList());
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                NullableValue constant = aggregates
                        .get(aggregate)
                        .argument()
                        .flatMap(folder::value)
                        .orElse(null);
                switch (group.get(aggregate)) {
                    case Total total
                    when constant == null ->
                        total.merge(
                                summary.getBlock(
                                        firstAggregate + stored.aggregates().indexOf(aggregates.get(aggregate))),
                                position);
                    case Total.Count count -> count.add(constant.isNull() ? 0 : rows);
                    case Total.Extreme extreme -> extreme.merge(constant.asBlock(), 0);
                    default -> throw new IllegalStateException("the sum of a partition column is not pushed down");
                }
            }
        }
    }

    /** Merges what {@link #result} gave for other rows. */
    public void addResult(Page result) {
        for (int position = 0; position < result.getPositionCount(); position++) {
            List<Total> group = group(aggregation.groupOf(result, position));
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                group.get(aggregate).merge(result.getBlock(aggregation.groups().size() + aggregate), position);
            }
        }
    }

    public boolean couldChangeBy(BoundedSlice slice) {
        if (aggregation.needsEveryRow()) {
            return true;
        }
        List<Total> group = aggregation.groups().isEmpty()
                ? group(List.of())
                : aggregation
                        .groupOf(Folder.of(slice.constants()))
                        .map(groups::get)
                        .orElse(null);
        return group == null
                || IntStream.range(0, aggregates.size())
                        .anyMatch(aggregate -> slice.bounds().get(aggregate).stream()
                                .allMatch(bound -> ((Total.Extreme) group.get(aggregate)).improvedBy(bound, 0)));
    }

    public Page result() {
        List<Type> types = aggregation.outputs().stream()
                .map(column -> TrinoTypes.of(column.type()))
                .toList();
        PageBuilder page = new PageBuilder(Math.max(1, groups.size()), types);
        groups.forEach((key, group) -> {
            page.declarePosition();
            for (int channel = 0; channel < key.size(); channel++) {
                TypeUtils.writeNativeValue(
                        types.get(channel),
                        page.getBlockBuilder(channel),
                        key.get(channel).getValue());
            }
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                group.get(aggregate).write(page.getBlockBuilder(key.size() + aggregate));
            }
        });
        return page.build();
    }

    public long retainedBytes() {
        return (long) BYTES_PER_VALUE * groups.size() * (aggregation.groups().size() + aggregates.size());
    }

    private List<Total> group(List<NullableValue> key) {
        return groups.computeIfAbsent(
                key, _ -> factories.stream().map(Supplier::get).toList());
    }
}
