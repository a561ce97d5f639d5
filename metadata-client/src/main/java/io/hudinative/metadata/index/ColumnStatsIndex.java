/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import com.google.common.base.Suppliers;
import io.hudinative.metadata.cache.CacheType;
import io.hudinative.metadata.cache.WeighedCache;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.storage.FileName;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.type.ColumnReference;
import io.hudinative.metadata.type.HudiType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The range of each column, or of an expression index's function of it, in each file. */
public final class ColumnStatsIndex {
    private static final CacheType<Key, FileRanges> RANGES =
            new CacheType<>("columnStatistics", (_, ranges) -> 100 + ranges.retainedBytes());
    public static final String PARTITION = "column_stats";

    private static final int FIRST_TRUSTED_VERSION = 6;
    private static final Set<HudiType.Kind> ALWAYS_COMPARED =
            Set.of(HudiType.Kind.BOOLEAN, HudiType.Kind.INT, HudiType.Kind.LONG, HudiType.Kind.DATE);

    private final MetadataTable metadata;
    private final String indexPartition;
    private final TableProperties properties;
    private final TableDefinition definition;

    private record Key(long slices, Optional<IndexDefinition> expression, ColumnReference column) {}

    public ColumnStatsIndex(
            MetadataTable metadata, String indexPartition, TableProperties properties, TableDefinition definition) {
        this.indexPartition = indexPartition;
        this.metadata = metadata.withCachedResults();
        this.properties = properties;
        this.definition = definition;
    }

    /** Whether it has bounds for the column that can be trusted. */
    public boolean covers(ColumnReference column) {
        return counts(column) && StatisticsDecoder.supports(column.type());
    }

    /** As {@link #covers}, with floating point, whose {@link FileRanges} hold {@link ValueRange.Doubles#sortable} numbers. */
    public boolean mayBound(ColumnReference column) {
        return counts(column)
                && (StatisticsDecoder.supports(column.type())
                        || column.type().kind().floating());
    }

    /** Whether it has counts of the column's values and nulls. */
    public boolean counts(ColumnReference column) {
        return properties.version() >= FIRST_TRUSTED_VERSION
                && !column.type().nested()
                && !definition.history().altered(column)
                && metadata.definition(PARTITION)
                        .map(IndexDefinition::sourceFields)
                        .map(fields -> fields.isEmpty() || fields.contains(column.dottedName()))
                        .orElse(true);
    }

    /** One result per partition. They stay cached for as long as the partition's slices hold. */
    public List<FileRanges> ranges(ColumnReference column, List<PartitionSlices> partitions) {
        WeighedCache<Key, FileRanges> cache = metadata.table().cache(RANGES);
        List<Optional<FileRanges>> cached = partitions.stream()
                .map(partition -> cache.getIfPresent(key(partition, column)))
                .toList();
        List<PartitionSlices> missing = IntStream.range(0, partitions.size())
                .filter(index -> cached.get(index).isEmpty())
                .mapToObj(partitions::get)
                .toList();
        Iterator<FileRanges> loaded = missing.isEmpty()
                ? Collections.emptyIterator()
                : load(column, missing).iterator();
        return cached.stream().map(ranges -> ranges.orElseGet(loaded::next)).toList();
    }

    /** By file name, and past the cache. */
    public Map<String, ValueRange> recorded(ColumnReference column, PartitionSlices partition) {
        return read(column, List.of(partition)).get(partition.partition());
    }

    private Key key(PartitionSlices partition, ColumnReference column) {
        return new Key(
                partition.id(),
                metadata.definition(indexPartition).filter(_ -> !indexPartition.equals(PARTITION)),
                column);
    }

    private List<FileRanges> load(ColumnReference column, List<PartitionSlices> partitions) {
        Map<String, Map<String, ValueRange>> ranges = read(column, partitions);
        // A count of zero is also what an unsupported type gets. The key's count tells the two apart.
        Supplier<Map<String, Map<String, ValueRange>>> keys =
                Suppliers.memoize(() -> read(definition.column(MetaColumns.RECORD_KEY), partitions));
        List<FileRanges> results = new ArrayList<>();
        for (PartitionSlices partition : partitions) {
            List<String> names = partition.slices().stream()
                    .flatMap(slice -> slice.fileNames().stream())
                    .toList();
            FileRanges result = new FileRanges(names.size(), column.type().kind() == HudiType.Kind.STRING);
            for (int file = 0; file < names.size(); file++) {
                ValueRange range = ranges.get(partition.partition()).get(names.get(file));
                if (range != null) {
                    result.set(file, mayOmitRowGroups(range, names.get(file)) ? range.withoutBounds() : range);
                    if (provesOnlyNulls(column, range, names.get(file))) {
                        result.setOnlyNulls(file);
                    }
                    ValueRange key =
                            range.valueCount() == 0 && definition.keys().stored()
                                    ? keys.get().get(partition.partition()).get(names.get(file))
                                    : null;
                    if (key != null && key.valueCount() == 0) {
                        result.setNoRows(file);
                    }
                }
            }
            metadata.table().cache(RANGES).put(key(partition, column), result);
            results.add(result);
        }
        return results;
    }

    /**
     * Parquet keeps no statistics of a row group that has a text of over 4 KB. Hudi then stores the bounds of the other
     * groups, and counts that group's values as nulls.
     */
    private boolean mayOmitRowGroups(ValueRange range, String fileName) {
        return indexPartition.equals(PARTITION)
                && range.nullCount() > 0
                && range.bounds().orElse(null) instanceof ValueRange.Texts
                && !FileName.isLog(fileName);
    }

    /** Hudi counts a log's nulls in the records themselves, and can compare these types in every release. */
    private boolean provesOnlyNulls(ColumnReference column, ValueRange range, String fileName) {
        return indexPartition.equals(PARTITION)
                && range.bounds().isEmpty()
                && range.valueCount() > 0
                && range.nullCount() == range.valueCount()
                && ALWAYS_COMPARED.contains(column.type().kind())
                && column.depth() == 0
                && column.root().defaultValue().isEmpty()
                && !definition.partitioning().columns().contains(column)
                && FileName.isLog(fileName);
    }

    /** An upgrade keeps the index, with its wrong maxima. Only since table version 6 do the ids of its file groups end so. */
    private static boolean predatesTrustedVersion(List<FileSlice> shards) {
        return !shards.getFirst().fileId().endsWith("-0");
    }

    /** By partition, then by file name. */
    private Map<String, Map<String, ValueRange>> read(ColumnReference column, List<PartitionSlices> partitions) {
        String columnHash = MetadataKeys.column(column.dottedName());
        Map<String, Map<String, ValueRange>> byPartition = new HashMap<>();
        Map<String, Map<String, ValueRange>> byPrefix = new HashMap<>();
        for (PartitionSlices partition : partitions) {
            Map<String, ValueRange> files = new HashMap<>();
            byPartition.put(partition.partition(), files);
            byPrefix.put(columnHash + MetadataKeys.partition(partition.partition()), files);
            // Hudi 0.14.0 and earlier hashed the empty path as it is.
            byPrefix.put(columnHash + MetadataKeys.column(partition.partition()), files);
        }
        List<FileSlice> shards = metadata.shards(indexPartition);
        if (predatesTrustedVersion(shards)) {
            return byPartition;
        }
        StatisticsDecoder decoder = new StatisticsDecoder(column.type(), properties.initialVersion() >= 9);
        Map<String, StatisticsDecoder.Named> records = metadata.scan(shards, byPrefix.keySet(), decoder::merge);
        records.forEach((key, file) -> byPrefix.get(key.substring(0, 2 * MetadataKeys.HASH_LENGTH))
                .merge(file.name(), file.range(), ValueRange::widen));
        return byPartition;
    }
}
