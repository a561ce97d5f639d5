/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.request;

import com.google.common.collect.SetMultimap;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What a query asks of a table. Pruning by it only saves work: the engine still filters the rows.
 *
 * @param partitionFilter tests a partition's values against the conditions that the predicate cannot express
 * @param limit present if any rows will do, once there are this many
 * @param fileGroups the file ids of each partition, if only these groups matter
 */
public record ScanRequest(
        TupleDomain<ColumnReference> predicate,
        List<ExpressionCondition> expressions,
        Optional<Predicate<Map<ColumnReference, NullableValue>>> partitionFilter,
        OptionalLong limit,
        Optional<SetMultimap<String, String>> fileGroups,
        Settings settings) {
    /**
     * How the session and the table's entry in the catalog want the table to be read.
     *
     * @param buckets gives the bucket options, and may read the table's files to do so
     */
    public record Settings(
            boolean readOptimized,
            Set<Index> indexes,
            Set<Assumption> assumptions,
            Supplier<Optional<BucketOptions>> buckets,
            SyncedPartitioning synced) {
        /** Returns the settings of a merged scan that trusts nothing, of a table that no metastore describes. */
        public static Settings of(Set<Index> indexes) {
            return new Settings(false, indexes, Set.of(), Optional::empty, SyncedPartitioning.NONE);
        }

        public boolean trusts(Assumption assumption) {
            return assumptions.contains(assumption);
        }
    }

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
