/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The range of each column in each partition, so that a partition can be skipped before it is even listed. */
public record PartitionStatsIndex(MetadataTable metadata, TableProperties properties, TableDefinition definition) {
    private static final CacheType<Key, Map<String, ValueRange>> RANGES =
            new CacheType<>("partitionStatistics", (_, ranges) -> 250L * ranges.size());
    public static final String PARTITION = "partition_stats";

    private record Key(HashCode metadata, ColumnReference column) {}

    /**
     * Whether the index's ranges of the column can be trusted. A partition's range ignores files without bounds, and
     * text loses its bounds whenever a value is long. On a merge-on-read table a range can also leave out the files
     * that await a compaction, and stays so if that is called off.
     */
    public boolean covers(ColumnReference column) {
        return !properties.mergeOnRead()
                && StatisticsDecoder.supports(column.type())
                && column.type().kind() != HudiType.Kind.STRING
                && column.type().kind() != HudiType.Kind.DECIMAL
                && column.depth() == 0
                && definition.keys().stored()
                && new ColumnStatsIndex(metadata, ColumnStatsIndex.PARTITION, properties, definition).counts(column);
    }

    /** Returns a function that gives a partition's range, if that range accounts for every row of the partition. */
    public Function<String, Optional<ValueRange>> ranges(ColumnReference column) {
        Map<String, ValueRange> ranges = read(column);
        Map<String, ValueRange> keys = read(definition.column(MetaColumns.RECORD_KEY));
        // A column that was added, or indexed, after some files were written has a lower count than the key.
        return partition -> Optional.ofNullable(ranges.get(partition))
                .filter(range ->
                        keys.containsKey(partition) && keys.get(partition).valueCount() == range.valueCount());
    }

    private Map<String, ValueRange> read(ColumnReference column) {
        return metadata.table().cache(RANGES).get(new Key(metadata.contentKey(), column), () -> load(column));
    }

    private Map<String, ValueRange> load(ColumnReference column) {
        StatisticsDecoder decoder = new StatisticsDecoder(column.type(), properties.initialVersion() >= 9);
        List<String> prefix = List.of(MetadataKeys.column(column.dottedName()));
        return metadata.scan(metadata.shards(PARTITION), prefix, decoder::merge).values().stream()
                .collect(toImmutableMap(
                        named -> MetadataKeys.partitionPath(named.name()),
                        StatisticsDecoder.Named::range,
                        ValueRange::widen));
    }
}
