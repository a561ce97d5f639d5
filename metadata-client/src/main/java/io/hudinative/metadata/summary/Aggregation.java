/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import com.google.common.collect.ImmutableList;
import io.hudinative.format.type.ColumnReference;
import java.util.List;
import java.util.stream.Stream;

/** A pushed-down {@code GROUP BY} with counts, minimums and maximums. Its result has the group columns first. */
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

    public List<ColumnReference> outputs() {
        return Stream.concat(groups.stream(), aggregates.stream().map(Aggregate::output))
                .toList();
    }

    /** Whether one of the aggregates is a count. Every row then changes the result, so no slice can be skipped. */
    public boolean hasCount() {
        return aggregates.stream().anyMatch(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT);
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
