/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Aggregate;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.ValueOrder;
import io.hudinative.split.prune.ColumnKeys;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.predicate.NullableValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Remembers, for each group and aggregate, the file whose statistics gave the best value so far. Only those values can
 * reach the result, so only those files need their encryption keys checked, however many files the table has.
 */
final class ValueSources {
    private final Aggregation aggregation;
    private final Map<Aggregate, ValueOrder> orders = new HashMap<>();
    private final Map<Cell, Best> best = new HashMap<>();

    private record Cell(List<NullableValue> group, Aggregate aggregate) {}

    private record Best(Block value, ColumnKeys.Source source) {}

    ValueSources(Aggregation aggregation) {
        this.aggregation = aggregation;
    }

    /** @param summary is the slice's result of {@code stored}, from the statistics of its base file */
    void add(FileSlice slice, Folder folder, Aggregation stored, Page summary) {
        List<NullableValue> group =
                aggregation.groups().stream().map(folder.values()::get).toList();
        for (int channel = 0; channel < stored.aggregates().size(); channel++) {
            Aggregate aggregate = stored.aggregates().get(channel);
            if (aggregate.argument().isPresent()) {
                ValueOrder order = orders.computeIfAbsent(aggregate, ValueSources::order);
                best.merge(
                        new Cell(group, aggregate),
                        new Best(
                                summary.getBlock(channel),
                                new ColumnKeys.Source(
                                        slice, 0, aggregate.argument().orElseThrow())),
                        (known, other) -> order.compare(other.value(), known.value()) < 0 ? other : known);
            }
        }
    }

    /** Returns the order with the best value first. For a count, the file that adds the most is the one checked. */
    private static ValueOrder order(Aggregate aggregate) {
        return aggregate.kind() == Aggregate.Kind.COUNT
                ? ValueOrder.of(aggregate.output(), SortOrder.DESC_NULLS_LAST)
                : aggregate.order();
    }

    void checkEncryptionKeys(TableAccess table) {
        table.parallel()
                .forEach(best.values().stream().map(Best::source).distinct().toList(), new ColumnKeys(table)::check);
    }
}
