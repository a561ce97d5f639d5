/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.hudinative.commit.file.ColumnRange;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataKeys;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.Action;
import jakarta.annotation.Nullable;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Works out the records of the indexes that describe whole files: the listing, statistics and bloom filters. */
public record FileIndexes(
        Snapshot snapshot, Set<String> indexes, StatisticsRecords fileRecords, List<ColumnReference> columns) {
    public static final String BLOOM_FILTERS = "bloom_filters";

    /** Marks a commit that {@link #onlyWidens}, in its extra metadata. */
    public static final String WIDENED = "trino.ranges.widened";

    private static final int PARTITIONS_PER_BATCH = 256;

    public static FileIndexes of(Snapshot snapshot, List<ColumnReference> columns) {
        return new FileIndexes(snapshot, snapshot.properties().metadataPartitions(), records(snapshot), columns);
    }

    /** Returns the columns of which the table keeps statistics. */
    public static List<ColumnReference> indexedColumns(Snapshot snapshot, TableDefinition definition) {
        List<String> listed = snapshot.index(ColumnStatsIndex.PARTITION)
                .flatMap(metadata -> metadata.definition(ColumnStatsIndex.PARTITION))
                .map(IndexDefinition::sourceFields)
                .orElse(List.of());
        return indexedColumns(
                snapshot,
                definition,
                Stream.concat(listed.stream(), unlistedWithRanges(snapshot, definition, listed).stream())
                        .toList());
    }

    /** Spark trusts the partitions' ranges of a column even if it is not listed, as after Spark has rolled its drop back. */
    private static List<String> unlistedWithRanges(Snapshot snapshot, TableDefinition definition, List<String> listed) {
        Map<String, String> unlisted = definition.schema().fields().stream()
                .filter(field -> !listed.isEmpty()
                        && !listed.contains(field.name())
                        && !field.type().nested()
                        && !MetaColumns.contains(field.name()))
                .collect(toImmutableMap(field -> MetadataKeys.column(field.name()), HudiField::name));
        Set<String> keys = snapshot.index(PartitionStatsIndex.PARTITION)
                .filter(_ -> !unlisted.isEmpty())
                .map(metadata -> metadata.<Boolean>scan(
                                metadata.shards(PartitionStatsIndex.PARTITION), unlisted.keySet(), (_, _) -> true)
                        .keySet())
                .orElse(Set.of());
        return List.copyOf(Maps.filterKeys(unlisted, prefix -> keys.stream().anyMatch(key -> key.startsWith(prefix)))
                .values());
    }

    /** @param names is empty before table version 8, which records no list. Hudi's default is then all columns */
    public static List<ColumnReference> indexedColumns(
            Snapshot snapshot, TableDefinition definition, List<String> names) {
        StatisticsRecords records = records(snapshot);
        return (names.isEmpty()
                        ? definition.columns().stream()
                        : names.stream().flatMap(name -> ColumnReference.find(definition.schema(), name).stream()))
                .filter(column -> snapshot.properties().metadataPartitions().contains(ColumnStatsIndex.PARTITION)
                        && records.supports(column.type()))
                .distinct()
                .toList();
    }

    private static StatisticsRecords records(Snapshot snapshot) {
        return snapshot.index(ColumnStatsIndex.PARTITION)
                .map(metadata -> StatisticsRecords.of(metadata, ColumnStatsIndex.PARTITION, snapshot.properties()))
                .orElse(new StatisticsRecords(snapshot.properties().version() >= 9));
    }

    /** Adds what a commit changes. */
    public void addCommit(
            InstantTime time, List<WrittenFile> files, SetMultimap<String, String> replaced, IndexUpdate update) {
        Map<String, List<WrittenFile>> byPartition = files.stream().collect(groupingBy(WrittenFile::partition));
        addListing(
                Maps.transformValues(byPartition, written -> {
                    Map<String, Long> sizes = new HashMap<>();
                    written.forEach(file -> {
                        sizes.put(file.name(), file.length());
                        sizes.putAll(file.changeFiles());
                    });
                    return sizes;
                }),
                update);
        addStatistics(files, update);
        addBloomFilters(time, files, update);
        addPartitionRanges(time, Sets.union(byPartition.keySet(), replaced.keySet()), byPartition, replaced, update);
        if (indexes.contains(PartitionStatsIndex.PARTITION)) {
            followColumns(byPartition, replaced, update);
        }
    }

    /**
     * Gives a column that the commit brings a range in every partition, and takes all ranges from one that goes. As soon as
     * one partition has a range of a filtered column, Spark skips those that have none.
     */
    private void followColumns(
            Map<String, List<WrittenFile>> written, SetMultimap<String, String> replaced, IndexUpdate update) {
        List<ColumnReference> before = indexedColumns(snapshot, snapshot.definition());
        for (ColumnReference former : lacking(before, columns)) {
            if (columns.stream().noneMatch(column -> column.dottedName().equals(former.dottedName()))) {
                snapshot.partitions()
                        .forEach(partition ->
                                update.delete(PartitionStatsIndex.PARTITION, partitionKey(former, partition)));
            }
        }
        FileIndexes fresh = new FileIndexes(snapshot, indexes, fileRecords, lacking(columns, before));
        if (!fresh.columns().isEmpty()) {
            Iterables.partition(Sets.union(Set.copyOf(snapshot.partitions()), written.keySet()), PARTITIONS_PER_BATCH)
                    .forEach(batch -> fresh.addRanges(batch, true, written, replaced, update));
        }
    }

    /** Returns the columns that the others do not have under the same name and type. */
    public static List<ColumnReference> lacking(List<ColumnReference> columns, List<ColumnReference> others) {
        return columns.stream()
                .filter(column -> others.stream()
                        .noneMatch(other -> other.dottedName().equals(column.dottedName())
                                && other.type().equals(column.type())))
                .toList();
    }

    /** Records that every file may hold any value of the columns. Spark would take a file without a record for all null. */
    public void addUnknownFiles(IndexUpdate update) {
        snapshot.allSlices(columns.isEmpty() ? List.of() : snapshot.partitions())
                .forEach(slice -> slice.fileNames()
                        .forEach(name -> columns.forEach(column -> update.put(
                                ColumnStatsIndex.PARTITION,
                                fileKey(column, slice.partition(), name),
                                fileRecords.ofFile(name, column, StatisticsRecords.unknown(column.type()))))));
    }

    /** Adds the range of every partition, narrowed to the values that its files have now. No write may be pending. */
    public void addNarrowedRanges(InstantTime time, IndexUpdate update) {
        addPartitionRanges(time, snapshot.partitions(), Map.of(), ImmutableSetMultimap.of(), update);
    }

    /**
     * Whether an action's ranges of partitions must be added to the stored ones, and must not replace them. Readers merge
     * the records by their instants, so a write that began earlier and commits later would be replaced as well.
     */
    public static boolean onlyWidens(Snapshot snapshot, InstantTime time) {
        return snapshot.properties().metadataPartitions().contains(PartitionStatsIndex.PARTITION)
                && snapshot.timeline().instants().stream()
                        .anyMatch(instant -> instant.pendingWrite()
                                && instant.time().isBefore(time)
                                && !instant.is(Action.COMPACTION)
                                && !instant.is(Action.CLUSTERING));
    }

    /** Whether a commit that began later than a write has replaced the ranges of one of its partitions, which hides the write's own. */
    public static boolean isOutranked(Snapshot snapshot, InstantTime time, List<WrittenFile> files) {
        Set<String> partitions = files.stream().map(WrittenFile::partition).collect(toImmutableSet());
        return snapshot.properties().metadataPartitions().contains(PartitionStatsIndex.PARTITION)
                && snapshot.commits().stream()
                        .anyMatch(commit -> commit.time().isAfter(time)
                                && !commit.metadata().extraMetadata().containsKey(WIDENED)
                                && !Collections.disjoint(commit.metadata().partitions(), partitions));
    }

    /** Adds the ranges of another, pending write's files to those of their partitions. */
    public void addRangesOf(InstantTime time, List<WrittenFile> files, IndexUpdate update) {
        Map<String, List<WrittenFile>> byPartition = files.stream().collect(groupingBy(WrittenFile::partition));
        addPartitionRanges(time, byPartition.keySet(), byPartition, ImmutableSetMultimap.of(), update);
    }

    private void addPartitionRanges(
            InstantTime time,
            Collection<String> partitions,
            Map<String, List<WrittenFile>> written,
            SetMultimap<String, String> replaced,
            IndexUpdate update) {
        if (indexes.contains(PartitionStatsIndex.PARTITION)) {
            boolean tight = !onlyWidens(snapshot, time);
            Iterables.partition(partitions, PARTITIONS_PER_BATCH)
                    .forEach(batch -> addRanges(batch, tight, written, replaced, update));
        }
    }

    /** @param sizes the files' lengths by their names, for each partition */
    public static void addListing(Map<String, Map<String, Long>> sizes, IndexUpdate update) {
        Map<String, MetadataRecords.Listed> partitions = new TreeMap<>();
        sizes.forEach((partition, files) -> {
            String key = MetadataKeys.partitionName(partition);
            partitions.put(key, new MetadataRecords.Listed(0, false));
            update.put(
                    FilesIndex.PARTITION,
                    key,
                    MetadataRecords.listing(
                            key, Maps.transformValues(files, size -> new MetadataRecords.Listed(size, false))));
        });
        update.put(
                FilesIndex.PARTITION,
                FilesIndex.ALL_PARTITIONS,
                MetadataRecords.listing(FilesIndex.ALL_PARTITIONS, partitions));
    }

    public void addStatistics(List<WrittenFile> files, IndexUpdate update) {
        for (WrittenFile file : files) {
            for (ColumnReference column : columns) {
                Optional.ofNullable(file.ranges().get(column.dottedName()))
                        .ifPresent(range -> update.put(
                                ColumnStatsIndex.PARTITION,
                                fileKey(column, file.partition(), file.name()),
                                fileRecords.ofFile(file.name(), column, range)));
            }
        }
    }

    public void addBloomFilters(InstantTime time, List<WrittenFile> files, IndexUpdate update) {
        for (WrittenFile file : files) {
            if (indexes.contains(BLOOM_FILTERS) && !file.parsedName().log()) {
                try (ParquetFile parquet =
                        ParquetFile.open(snapshot.table(), new StoredFile(file.path(), file.length(), 0))) {
                    parquet.readBloomFilter()
                            .ifPresent(filter -> update.put(
                                    BLOOM_FILTERS,
                                    bloomKey(file.partition(), file.name()),
                                    MetadataRecords.bloomFilter(filter, time)));
                }
            }
        }
    }

    /** Adds the statistics of partitions, given those of all their files. */
    public void addPartitions(List<WrittenFile> files, IndexUpdate update) {
        files.stream()
                .collect(groupingBy(WrittenFile::partition))
                .forEach((partition, own) -> columns.forEach(column -> update.put(
                        PartitionStatsIndex.PARTITION,
                        partitionKey(column, partition),
                        fileRecords.ofPartition(
                                partition,
                                column,
                                own.stream()
                                        .map(file -> file.ranges().get(column.dottedName()))
                                        .reduce(ColumnRange.EMPTY, ColumnRange::plus),
                                true))));
    }

    /** Adds what a clean changes. */
    public void addDeletions(SetMultimap<String, String> names, IndexUpdate update) {
        update.put(
                FilesIndex.PARTITION,
                FilesIndex.ALL_PARTITIONS,
                MetadataRecords.listing(FilesIndex.ALL_PARTITIONS, Map.of()));
        names.asMap().forEach((partition, files) -> {
            String key = MetadataKeys.partitionName(partition);
            update.put(
                    FilesIndex.PARTITION,
                    key,
                    MetadataRecords.listing(key, Maps.toMap(files, _ -> MetadataRecords.Listed.DELETED)));
            for (String name : files) {
                columns.forEach(column -> update.delete(ColumnStatsIndex.PARTITION, fileKey(column, partition, name)));
                if (indexes.contains(BLOOM_FILTERS)) {
                    update.delete(BLOOM_FILTERS, bloomKey(partition, name));
                }
            }
        });
    }

    /** A partition's range is worked out from all the files that the commit leaves in it, so that it also shrinks. */
    private void addRanges(
            List<String> partitions,
            boolean tight,
            Map<String, List<WrittenFile>> written,
            SetMultimap<String, String> replaced,
            IndexUpdate update) {
        MetadataTable metadata = snapshot.index(PartitionStatsIndex.PARTITION).orElseThrow();
        SetMultimap<String, String> kept = HashMultimap.create();
        snapshot.allSlices(partitions)
                .filter(slice -> !replaced.containsEntry(slice.partition(), slice.fileId()))
                .forEach(slice -> kept.putAll(slice.partition(), slice.fileNames()));
        partitions.stream()
                .flatMap(partition -> written.getOrDefault(partition, List.of()).stream())
                .filter(file -> !file.parsedName().log())
                .forEach(file -> file.slice().forEach(name -> kept.remove(file.partition(), name)));
        StatisticsRecords records =
                StatisticsRecords.of(metadata, PartitionStatsIndex.PARTITION, snapshot.properties());
        for (ColumnReference column : columns) {
            Map<String, ColumnRange> stored = kept.isEmpty() || !describesStoredRows(column)
                    ? Map.of()
                    : metadata.scan(
                            metadata.shards(ColumnStatsIndex.PARTITION),
                            kept.keySet().stream()
                                    .map(partition -> partitionKey(column, partition))
                                    .toList(),
                            (older, record) -> merge(column, older, record.field("ColumnStatsMetadata")));
            ColumnRange unknown = StatisticsRecords.unknown(column.type());
            for (String partition : partitions) {
                Stream.concat(
                                kept.get(partition).stream()
                                        .map(name -> stored.getOrDefault(fileKey(column, partition, name), unknown)),
                                written.getOrDefault(partition, List.of()).stream()
                                        .map(file -> file.ranges().getOrDefault(column.dottedName(), unknown)))
                        .reduce(ColumnRange::plus)
                        .filter(_ -> records.supports(column.type()))
                        .ifPresentOrElse(
                                range -> update.put(
                                        PartitionStatsIndex.PARTITION,
                                        partitionKey(column, partition),
                                        records.ofPartition(partition, column, range, tight)),
                                () -> {
                                    if (tight) {
                                        update.delete(PartitionStatsIndex.PARTITION, partitionKey(column, partition));
                                    }
                                });
            }
        }
    }

    /** Whether the files' statistics under the column's name are those of the column, and not of an earlier one. */
    private boolean describesStoredRows(ColumnReference column) {
        TableDefinition stored = snapshot.definition();
        return ColumnReference.find(stored.schema(), column.dottedName())
                .filter(old ->
                        old.type().equals(column.type()) && !stored.history().altered(old))
                .isPresent();
    }

    @Nullable
    private ColumnRange merge(ColumnReference column, @Nullable ColumnRange older, AvroValue statistics) {
        if (statistics.isNull() || statistics.field("isDeleted").isTrue()) {
            return null;
        }
        ColumnRange newer = fileRecords.decode(column.type(), statistics);
        return older == null || statistics.field("isTightBound").isTrue() ? newer : older.plus(newer);
    }

    public static String partitionKey(ColumnReference column, String partition) {
        return MetadataKeys.column(column.dottedName()) + MetadataKeys.partition(partition);
    }

    private static String fileKey(ColumnReference column, String partition, String name) {
        return partitionKey(column, partition) + MetadataKeys.file(name);
    }

    private static String bloomKey(String partition, String name) {
        return MetadataKeys.partition(partition) + MetadataKeys.file(name);
    }
}
