/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.Maps;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.ValueRange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.predicate.Domain;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Drops the partitions whose range of some column holds no wanted value. */
public final class PartitionStatsPruner {
    private PartitionStatsPruner() {}

    /**
     * Returns a supplier that reads the index and gives a test of paths, unless the index covers no filtered column.
     */
    public static Optional<Supplier<Predicate<String>>> create(
            Snapshot snapshot, ScanRequest request, PartitionFolders folders) {
        TableDefinition table = snapshot.definition();
        if (!request.uses(Index.PARTITION_STATS) || table.merge().computesValues()) {
            return Optional.empty();
        }
        return snapshot.currentIndex(PartitionStatsIndex.PARTITION).flatMap(metadata -> {
            PartitionStatsIndex index = new PartitionStatsIndex(metadata, snapshot.properties(), table);
            Map<ColumnReference, Domain> domains = Maps.filterKeys(
                    request.domains(), column -> index.covers(column) && !folders.mayBeConstant(column));
            return domains.isEmpty()
                    ? Optional.empty()
                    : Optional.of(() -> domains.entrySet().stream()
                            .map(entry -> test(index.ranges(entry.getKey()), new RangeFilter(entry.getValue())))
                            .reduce(_ -> true, Predicate::and));
        });
    }

    private static Predicate<String> test(Function<String, Optional<ValueRange>> ranges, RangeFilter filter) {
        return partition -> ranges.apply(partition)
                .map(range -> !(range.bounds().orElse(null) instanceof ValueRange.Numbers bounds)
                        || (filter.nullAllowed() && range.nullCount() > 0)
                        || filter.overlaps(bounds.min(), bounds.max()))
                .orElse(true);
    }
}
