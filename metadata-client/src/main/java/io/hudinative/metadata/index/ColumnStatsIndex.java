/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.table.TableDefinition;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Reads the minimum, maximum and counts that the metadata table keeps for each column of each file. An expression index
 * has the same form, for a function of a column.
 */
public final class ColumnStatsIndex {
    private static final CacheType<Key, FileRanges> RANGES =
            new CacheType<>("columnStatistics", (_, ranges) -> 100 + ranges.retainedBytes());
    public static final String PARTITION = "column_stats";

    private static final int FIRST_TRUSTED_VERSION = 6;
    private static final int PARTITIONS_PER_READ = 1024;
    private static final Set<HudiType.Kind> ALWAYS_COMPARED =
            Set.of(HudiType.Kind.BOOLEAN, HudiType.Kind.INT, HudiType.Kind.LONG, HudiType.Kind.DATE);

    private final MetadataTable metadata;
    private final String indexPartition;
    private final TableProperties properties;
    private final TableDefinition definition;

    private record Key(String scope, HashCode slices, Optional<IndexDefinition> expression, ColumnReference column) {}

    public ColumnStatsIndex(
            MetadataTable metadata, String indexPartition, TableProperties properties, TableDefinition definition) {
        this.indexPartition = indexPartition;
        this.metadata = metadata.withCachedResults();
        this.properties = properties;
        this.definition = definition;
    }

    /** Whether the index has bounds for the column that can be trusted. */
    public boolean covers(ColumnReference column) {
        return counts(column) && StatisticsDecoder.supports(column.type());
    }

    /**
     * Like {@link #covers}, but also true for floating-point columns, whose {@link FileRanges} hold
     * {@link ValueRange.Doubles#sortable} numbers.
     */
    public boolean mayBound(ColumnReference column) {
        return counts(column)
                && (StatisticsDecoder.supports(column.type())
                        || column.type().kind().floating());
    }

    /** Whether the index has counts of the column's values and nulls. */
    public boolean counts(ColumnReference column) {
        return properties.version() >= FIRST_TRUSTED_VERSION
                && !column.type().nested()
                && !definition.history().altered(column)
                && !definition.partitioning().drops(column)
                && metadata.definition(PARTITION)
                        .map(IndexDefinition::sourceFields)
                        .map(fields -> fields.isEmpty() || fields.contains(column.dottedName()))
                        .orElse(true);
    }

    /**
     * Returns the column's ranges for each partition, in the order given. They stay cached until the partition's slices
     * change.
     */
    public List<FileRanges> ranges(ColumnReference column, List<PartitionSlices> partitions) {
        WeighedCache<Key, FileRanges> cache = metadata.table().cache(RANGES);
        List<Optional<FileRanges>> cached = partitions.stream()
                .map(partition -> cache.getIfPresent(key(partition, column)))
                .toList();
        List<PartitionSlices> missing = IntStream.range(0, partitions.size())
                .filter(index -> cached.get(index).isEmpty())
                .mapToObj(partitions::get)
                .toList();
        // Partitions are read in the order of their keys in the index, so that no two batches need the same blocks.
        Map<PartitionSlices, String> hashes =
                Maps.toMap(missing, partition -> MetadataKeys.partition(partition.partition()));
        Map<PartitionSlices, FileRanges> loaded = new ConcurrentHashMap<>();
        metadata.table()
                .parallel()
                .onCores()
                .forEach(
                        Lists.partition(
                                missing.stream().sorted(comparing(hashes::get)).toList(), PARTITIONS_PER_READ),
                        batch -> loaded.putAll(load(column, batch)));
        return IntStream.range(0, partitions.size())
                .mapToObj(index -> cached.get(index).orElseGet(() -> loaded.get(partitions.get(index))))
                .toList();
    }

    /** Returns the ranges by file name as the index has them now, without using or filling the cache of ranges. */
    public Map<String, ValueRange> recorded(ColumnReference column, PartitionSlices partition) {
        Map<String, ValueRange> ranges = new ConcurrentHashMap<>();
        read(
                column,
                List.of(partition),
                (_, files) -> files.forEach(file -> ranges.merge(file.name(), file.range(), ValueRange::widen)));
        return ranges;
    }

    private Key key(PartitionSlices partition, ColumnReference column) {
        return new Key(
                metadata.table().storage().cacheScope(),
                partition.contentKey(),
                metadata.definition(indexPartition).filter(_ -> !indexPartition.equals(PARTITION)),
                column);
    }

    private Map<PartitionSlices, FileRanges> load(ColumnReference column, List<PartitionSlices> partitions) {
        Map<PartitionSlices, FileRanges> results = Maps.toMap(
                partitions,
                partition -> new FileRanges(
                        partition.firstFile(partition.slices().size()),
                        column.type().kind() == HudiType.Kind.STRING));
        forEachFile(column, partitions, (partition, file, stored) -> {
            FileRanges result = results.get(partition);
            ValueRange range = stored.range();
            // A file that has records under both spellings of its partition is not bounded by either.
            result.set(
                    file,
                    result.valueCount(file) >= 0
                            ? ValueRange.UNKNOWN
                            : mayOmitRowGroups(range, stored.name()) ? range.withoutBounds() : range);
            if (result.valueCount(file) == range.valueCount() && provesOnlyNulls(column, range, stored.name())) {
                result.setOnlyNulls(file);
            }
        });
        // A count of zero can mean that the file has no rows, or that Hudi does not support the column's type. The
        // count of the record key column tells the two apart.
        List<PartitionSlices> withZeros = partitions.stream()
                .filter(partition ->
                        definition.keys().stored() && results.get(partition).anyCountIsZero())
                .toList();
        if (!withZeros.isEmpty()) {
            forEachFile(definition.column(MetaColumns.RECORD_KEY), withZeros, (partition, file, key) -> {
                if (key.range().valueCount() == 0 && results.get(partition).valueCount(file) == 0) {
                    results.get(partition).setNoRows(file);
                }
            });
        }
        results.forEach((partition, result) -> metadata.table().cache(RANGES).put(key(partition, column), result));
        return results;
    }

    private interface FileAction {
        /** @param file the file's position in {@link PartitionSlices#fileNames} */
        void accept(PartitionSlices partition, int file, StatisticsDecoder.Named stored);
    }

    /** Runs the action for each file that has statistics. It never runs on two threads at once for one partition. */
    private void forEachFile(ColumnReference column, List<PartitionSlices> partitions, FileAction action) {
        read(column, partitions, (partition, files) -> {
            Map<String, StatisticsDecoder.Named> byName = HashMap.newHashMap(files.size());
            files.forEach(file -> byName.put(file.name(), file));
            List<String> names = partition.fileNames();
            Map<String, LogFile> appendable = appendableLogs(partition);
            synchronized (partition) {
                for (int file = 0; file < names.size(); file++) {
                    StatisticsDecoder.Named stored = byName.get(names.get(file));
                    LogFile log = appendable.get(names.get(file));
                    if (stored != null && (log == null || describesWhole(stored.range(), log))) {
                        action.accept(partition, file, stored);
                    }
                }
            }
        });
    }

    private Map<String, LogFile> appendableLogs(PartitionSlices partition) {
        return definition.appendableLogs()
                ? partition.slices().stream()
                        .flatMap(slice -> slice.logs().stream())
                        .collect(toImmutableMap(LogFile::name, log -> log))
                : Map.of();
    }

    /**
     * Up to table version 6, several commits can append to one log, and each records statistics of its own blocks only.
     * Those of the blocks from before the index was built, or before it had the column, are lacking. So the active
     * commits must show that the log had one writer, or that all its records are counted.
     */
    private static boolean describesWhole(ValueRange range, LogFile log) {
        Map<Long, Long> entriesByStart = log.committed().stream()
                .collect(toImmutableMap(LogFile.ByteRange::start, LogFile.ByteRange::entries, Math::max));
        return entriesByStart.containsKey(0L)
                && (entriesByStart.size() == 1
                        || range.valueCount()
                                == entriesByStart.values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum());
    }

    /**
     * Parquet keeps no statistics of a row group that has a text of over 4 KB. Hudi then stores the bounds of the other
     * groups, and counts that group's values as nulls. Another format's files may lack statistics of any type.
     */
    private boolean mayOmitRowGroups(ValueRange range, String fileName) {
        return indexPartition.equals(PARTITION)
                && range.nullCount() > 0
                && (range.bounds().orElse(null) instanceof ValueRange.Texts || FileName.external(fileName))
                && !FileName.isLog(fileName);
    }

    /**
     * Whether the statistics prove that a log has only nulls in the column. Missing bounds usually prove nothing, but
     * Hudi counts a log's nulls in the records themselves, and every release can compare these types.
     */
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

    /**
     * Whether the index was built before table version 6, when Hudi stored wrong maxima. An upgrade keeps such an
     * index, and only the ids of its file groups show its age: newer ones end in "-0".
     */
    private static boolean predatesTrustedVersion(List<FileSlice> shards) {
        return !shards.getFirst().fileId().endsWith("-0");
    }

    /** @param found is called with a partition and some of its files' statistics, on several threads */
    private void read(
            ColumnReference column,
            List<PartitionSlices> partitions,
            BiConsumer<PartitionSlices, Collection<StatisticsDecoder.Named>> found) {
        String columnHash = MetadataKeys.column(column.dottedName());
        Map<String, PartitionSlices> byPrefix = new HashMap<>();
        for (PartitionSlices partition : partitions) {
            byPrefix.put(columnHash + MetadataKeys.partition(partition.partition()), partition);
            // Hudi 0.14.0 and earlier hashed the empty path as it is.
            byPrefix.put(columnHash + MetadataKeys.column(partition.partition()), partition);
        }
        List<FileSlice> shards = metadata.shards(indexPartition);
        if (!predatesTrustedVersion(shards)) {
            StatisticsDecoder decoder = new StatisticsDecoder(column.type(), properties.initialVersion() >= 9);
            metadata.scan(
                    shards,
                    byPrefix.keySet(),
                    decoder::merge,
                    (prefix, files) -> found.accept(byPrefix.get(prefix), files.values()));
        }
    }
}
