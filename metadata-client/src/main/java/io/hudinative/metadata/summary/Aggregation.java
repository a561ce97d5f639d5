/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import com.google.common.collect.ImmutableList;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A pushed-down {@code GROUP BY} with counts, sums, averages and extremes. Its result has the group columns first. */
public record Aggregation(List<ColumnReference> groups, List<Aggregate> aggregates) implements SummaryQuery {
    public Aggregation {
        groups = ImmutableList.copyOf(groups);
        aggregates = ImmutableList.copyOf(aggregates);
    }

    public List<ColumnReference> inputs() {
        return Stream.concat(groups.stream(), aggregates.stream().flatMap(aggregate -> aggregate.argument().stream()))
                .distinct()
                .toList();
    }

    @Override
    public List<ColumnReference> outputs() {
        return Stream.concat(groups.stream(), aggregates.stream().map(Aggregate::output))
                .toList();
    }

    /** Whether every row changes the result, as with a count or a sum, so that no slice can be skipped. */
    public boolean needsEveryRow() {
        return !aggregates.stream().allMatch(Aggregate::extreme);
    }

    /** Returns what is put together slice by slice for this aggregation: for an average, a running sum and a count. */
    public Aggregation partial() {
        return new Aggregation(
                groups,
                aggregates.stream()
                        .flatMap(aggregate -> aggregate.parts().stream())
                        .distinct()
                        .toList());
    }

    /**
     * Returns one column of the final result.
     *
     * @param totals is the result of {@link #partial} for all rows of its groups
     */
    public Block finish(ColumnReference output, Page totals) {
        List<ColumnReference> parts = partial().outputs();
        if (parts.contains(output)) {
            return totals.getBlock(parts.indexOf(output));
        }
        Aggregate sum = aggregates.get(outputs().indexOf(output) - groups.size());
        return Sums.finish(
                sum,
                totals.getColumns(sum.parts().stream()
                        .map(Aggregate::output)
                        .mapToInt(parts::indexOf)
                        .toArray()));
    }

    /** Returns the group of a position. Pages of rows and pages of results both have the group columns first. */
    public List<NullableValue> groupOf(Page page, int position) {
        return IntStream.range(0, groups.size())
                .mapToObj(channel -> {
                    Type type = TrinoTypes.of(groups.get(channel).type());
                    // The value is copied, because a text would otherwise keep its whole block alive.
                    return new NullableValue(
                            type,
                            TypeUtils.readNativeValue(
                                    type, page.getBlock(channel).getSingleValueBlock(position), 0));
                })
                .toList();
    }

    /** Returns the group of all rows in a folder, or empty if the folder does not give a group column's value. */
    public Optional<List<NullableValue>> groupOf(Folder folder) {
        return folder.values().keySet().containsAll(groups)
                ? Optional.of(groups.stream().map(folder.values()::get).toList())
                : Optional.empty();
    }

    /**
     * Returns what a slice's files must answer when the partition's path gives the values of some columns. The first
     * aggregate always counts the rows, as a slice without rows adds no group. In a partition of one city,
     * {@code max(fare) GROUP BY city} becomes {@code count(*), max(fare)}.
     */
    public Aggregation perSlice(List<ColumnReference> constants) {
        Stream<Aggregate> stored = aggregates.stream()
                .filter(aggregate -> aggregate.argument().stream().noneMatch(constants::contains));
        return new Aggregation(
                groups.stream().filter(column -> !constants.contains(column)).toList(),
                Stream.concat(Stream.of(Aggregate.ROWS), stored).distinct().toList());
    }

    @Override
    public String toString() {
        return groups.isEmpty() ? aggregates.toString() : aggregates + " by " + groups;
    }
}
