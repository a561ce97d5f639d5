/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.partition.PartitionValue;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The values that a partition's folder gives to all of its rows, such as {@code city = 'oslo'} for {@code city=oslo/}.
 */
public record Folder(Map<ColumnReference, NullableValue> values) {
    public static Folder of(List<PartitionValue> constants) {
        return new Folder(constants.stream()
                .collect(toImmutableMap(PartitionValue::column, PartitionValue::value, (first, _) -> first)));
    }

    public List<ColumnReference> columns() {
        return List.copyOf(values.keySet());
    }

    public Optional<NullableValue> value(ColumnReference column) {
        return Optional.ofNullable(values.get(column));
    }

    /** Returns the part of a filter that the folder does not settle, or none if the folder's values fail the filter. */
    public TupleDomain<ColumnReference> remainderOf(TupleDomain<ColumnReference> filter) {
        boolean excluded = filter.getDomains().orElse(Map.of()).entrySet().stream()
                .anyMatch(domain -> value(domain.getKey()).stream()
                        .anyMatch(value -> !domain.getValue().includesNullableValue(value.getValue())));
        return excluded ? TupleDomain.none() : filter.filter((column, _) -> !values.containsKey(column));
    }
}
