/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import com.google.common.collect.SetMultimap;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.schema.ColumnReference;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a query asks of a table. Pruning by it only saves work: the engine still filters the rows.
 *
 * @param partitionFilter the conditions that the predicate cannot express, on a partition's known values
 * @param limit if any so many rows will do
 * @param fileGroups file ids by partition, if only these groups matter
 */
public record ScanRequest(
        TupleDomain<ColumnReference> predicate,
        List<ExpressionCondition> expressions,
        Optional<Predicate<Map<ColumnReference, NullableValue>>> partitionFilter,
        OptionalLong limit,
        Optional<SetMultimap<String, String>> fileGroups,
        Settings settings) {
    /** @param trustIndexMisses whether a key that the record index lacks is taken to be absent from a merge-on-read table */
    public record Settings(
            boolean readOptimized, Set<Index> indexes, boolean trustIndexMisses, Optional<BucketOptions> buckets) {}

    public static ScanRequest of(TupleDomain<ColumnReference> predicate, Settings settings) {
        return new ScanRequest(
                predicate, List.of(), Optional.empty(), OptionalLong.empty(), Optional.empty(), settings);
    }

    public Map<ColumnReference, Domain> domains() {
        return predicate.getDomains().orElse(Map.of());
    }

    public boolean readOptimized() {
        return settings.readOptimized();
    }

    public boolean uses(Index index) {
        return settings.indexes().contains(index);
    }
}
