/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static io.trino.spi.type.BigintType.BIGINT;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Accumulates the result of an aggregation from rows, from slices' summaries and from other partial results. It is not
 * thread-safe.
 */
public final class Totals {
    private static final int BYTES_PER_VALUE = 250;

    private final Aggregation aggregation;
    private final List<Aggregate> aggregates;
    // Each minimum or maximum has the order in which its best value comes first. The entry of a count is null.
    private final ValueOrder[] orders;
    private final Map<List<NullableValue>, Group> groups = new HashMap<>();

    private final class Group {
        private final long[] counts = new long[aggregates.size()];
        private final Block[] extremes = new Block[aggregates.size()];

        boolean improvedBy(int aggregate, Block values, int position) {
            return !values.isNull(position)
                    && (extremes[aggregate] == null
                            || orders[aggregate].compare(values, position, extremes[aggregate], 0) < 0);
        }

        /** Merges a partial result of the aggregate: a count is added, and an extreme is kept if it is better. */
        void merge(int aggregate, Block values, int position) {
            if (orders[aggregate] == null) {
                counts[aggregate] += BIGINT.getLong(values, position);
            } else if (improvedBy(aggregate, values, position)) {
                extremes[aggregate] = values.getSingleValueBlock(position);
            }
        }

        void addValues(int aggregate, Block values, int from, int to) {
            if (orders[aggregate] == null) {
                counts[aggregate] += values.mayHaveNull()
                        ? IntStream.range(from, to)
                                .filter(at -> !values.isNull(at))
                                .count()
                        : to - from;
                return;
            }
            int best = from;
            for (int position = from + 1; position < to; position++) {
                best = orders[aggregate].compare(values, position, values, best) < 0 ? position : best;
            }
            merge(aggregate, values, best);
        }
    }

    public Totals(Aggregation aggregation) {
        this.aggregation = aggregation;
        this.aggregates = aggregation.aggregates();
        this.orders = aggregates.stream()
                .map(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT ? null : aggregate.order())
                .toArray(ValueOrder[]::new);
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
            Group group = group(key(rows, from));
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                ColumnReference argument = aggregates.get(aggregate).argument().orElse(null);
                if (argument == null) {
                    group.counts[aggregate] += to - from;
                } else {
                    group.addValues(aggregate, rows.getBlock(inputs.indexOf(argument)), from, to);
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
            List<NullableValue> key = new ArrayList<>();
            for (ColumnReference column : aggregation.groups()) {
                int channel = stored.groups().indexOf(column);
                key.add(channel < 0 ? folder.values().get(column) : value(column, summary.getBlock(channel), position));
            }
            Group group = group(key);
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                NullableValue constant = aggregates
                        .get(aggregate)
                        .argument()
                        .flatMap(folder::value)
                        .orElse(null);
                if (constant == null) {
                    int channel = firstAggregate + stored.aggregates().indexOf(aggregates.get(aggregate));
                    group.merge(aggregate, summary.getBlock(channel), position);
                } else if (orders[aggregate] == null) {
                    group.counts[aggregate] += constant.isNull() ? 0 : rows;
                } else {
                    group.merge(aggregate, constant.asBlock(), 0);
                }
            }
        }
    }

    /** Merges what {@link #result} gave for other rows. */
    public void addResult(Page result) {
        for (int position = 0; position < result.getPositionCount(); position++) {
            Group group = group(key(result, position));
            for (int aggregate = 0; aggregate < aggregates.size(); aggregate++) {
                group.merge(aggregate, result.getBlock(aggregation.groups().size() + aggregate), position);
            }
        }
    }

    public boolean couldChangeBy(BoundedSlice slice) {
        if (aggregation.hasCount()) {
            return true;
        }
        List<Optional<NullableValue>> key = aggregation.groups().isEmpty()
                ? List.of()
                : aggregation.groups().stream()
                        .map(Folder.of(slice.constants())::value)
                        .toList();
        Group group = key.contains(Optional.empty())
                ? null
                : groups.get(key.stream().map(Optional::orElseThrow).toList());
        return group == null
                || IntStream.range(0, aggregates.size())
                        .anyMatch(aggregate -> slice.bounds().get(aggregate).stream()
                                .allMatch(bound -> group.improvedBy(aggregate, bound, 0)));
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
                BlockBuilder out = page.getBlockBuilder(key.size() + aggregate);
                if (orders[aggregate] == null) {
                    BIGINT.writeLong(out, group.counts[aggregate]);
                } else if (group.extremes[aggregate] == null) {
                    out.appendNull();
                } else {
                    out.append(group.extremes[aggregate].getUnderlyingValueBlock(), 0);
                }
            }
        });
        return page.build();
    }

    public long retainedBytes() {
        return (long) BYTES_PER_VALUE * groups.size() * (aggregation.groups().size() + aggregates.size());
    }

    private Group group(List<NullableValue> key) {
        return groups.computeIfAbsent(key, _ -> new Group());
    }

    /** Returns the group of a position. Pages of rows and pages of results both have the group columns first. */
    private List<NullableValue> key(Page page, int position) {
        return IntStream.range(0, aggregation.groups().size())
                .mapToObj(channel -> value(aggregation.groups().get(channel), page.getBlock(channel), position))
                .toList();
    }

    private static NullableValue value(ColumnReference column, Block values, int position) {
        Type type = TrinoTypes.of(column.type());
        // The value is copied, because a text would otherwise keep its whole block alive.
        return new NullableValue(type, TypeUtils.readNativeValue(type, values.getSingleValueBlock(position), 0));
    }
}
