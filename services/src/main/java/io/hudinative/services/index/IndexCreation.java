/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.index;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.commit.index.StatisticsRecords;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.write.Changes;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.OtherWriters;
import io.hudinative.commit.write.Recovery;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.commit.RowWrite;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds an index, or builds it anew. Workers read the table while its writers go on. The coordinator then takes the
 * lock, reads what has changed meanwhile, and writes the index.
 */
public record IndexCreation(ManagedTable table, Coordinator coordinator) {
    // Hudi aims at shards of a gigabyte, which is about as much as the keys of this many bytes of data files take.
    private static final long DATA_BYTES_PER_SHARD = 1L << 30;

    /** Returns empty for the file listing, which needs no workers. */
    public Optional<ServiceStep> begin(String name) {
        return begin(name.equals(PartitionStatsIndex.PARTITION) ? ColumnStatsIndex.PARTITION : name, Optional.empty());
    }

    /** @param known the definition that the index had before */
    public Optional<ServiceStep> begin(String name, Optional<IndexDefinition> known) {
        LockedTable locked = Recovery.lock(table);
        Optional<IndexDefinition> definition = locked.orRelease(() -> prepare(locked, name, known));
        if (name.equals(FilesIndex.PARTITION)) {
            locked.close();
            return Optional.empty();
        }
        Snapshot read = locked.orRelease(locked::snapshot);
        InstantTime indexTime = locked.orRelease(locked::newTime);
        String index = definition.map(IndexDefinition::indexName).orElse(name);
        return Optional.of(RowWrite.begin(locked, read, false, "INDEX", (write, _) -> {
            CommitSchema schema = CommitSchema.of(read);
            List<FileSlice> slices = read.allSlices(read.partitions()).toList();
            WritePlan usual = WritePlan.of(write, WriteMode.MERGE, read, read, schema.avro(), Optional.empty());
            WritePlan plan = usual.withIndexes(
                    keyIndex(read, index, definition, slices).stream().toList(), statistics(read, index, definition));
            IndexBuild build = new IndexBuild(
                    index,
                    definition,
                    indexTime,
                    read,
                    plan,
                    coordinator.newTask(plan, write.table(), Optional.empty()));
            return new ServiceStep(write, plan, build.tasks(slices), results -> {
                new OtherWriters(write.table())
                        .await(
                                new OtherWriters(write.table())
                                        .pending(Timeline.list(
                                                write.table().storage(),
                                                read.properties().timelineFolder())),
                                read.properties());
                write.commit(
                        now -> new Changes(
                                "INSERT",
                                schema,
                                build.write(now, results),
                                List.of(),
                                ImmutableSetMultimap.of(),
                                usual.statistics(),
                                new IndexUpdate()),
                        build::publish);
                return Map.of("indexed_file_groups", (long) slices.size());
            });
        }));
    }

    /** Checks the request, drops the index if it exists, and makes sure that the table has a metadata table. */
    private Optional<IndexDefinition> prepare(LockedTable locked, String name, Optional<IndexDefinition> known) {
        TableProperties properties = locked.properties();
        IndexRemoval removal = new IndexRemoval(locked);
        Set<String> present = Sets.union(properties.metadataPartitions(), properties.unfinishedMetadataPartitions());
        Optional<String> existing = removal.resolve(name, present);
        if (name.equals(FilesIndex.PARTITION)) {
            removal.remove(Sets.union(present, Set.of(name)));
            new FileListingBuild(locked).run();
            return Optional.empty();
        }
        Snapshot snapshot = locked.snapshot();
        new WriteRules(
                        table.files().location(),
                        new TableProperties(Maps.filterKeys(properties.values(), key -> !key.endsWith(".inflight"))),
                        snapshot.definition())
                .checkFiles();
        new RowLayout(snapshot.definition(), CommitSchema.of(snapshot).avro());
        Optional<IndexDefinition> stored = known.or(
                        () -> existing.map(IndexDefinition.read(table.access(), properties)::get))
                .filter(_ -> name.startsWith(SecondaryIndex.PREFIX));
        Optional<IndexDefinition> definition = new NewIndexes(properties)
                .define(
                        stored.map(index -> SecondaryIndex.PREFIX
                                        + index.sourceFields().getFirst())
                                .orElse(name),
                        snapshot.definition().schema())
                .map(index -> new IndexDefinition(
                        stored.orElse(index).indexName(),
                        index.indexType(),
                        index.indexFunction(),
                        index.sourceFields(),
                        index.indexOptions(),
                        index.version()));
        if (name.startsWith(SecondaryIndex.PREFIX)
                && !(properties.hasCompletionTimes()
                        && properties.metadataPartitions().contains(RecordIndex.PARTITION))) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "A secondary index needs table version 8 or later, and the record index. Run create_index('record_index') first");
        }
        if (existing.isPresent()) {
            removal.remove(
                    name.equals(ColumnStatsIndex.PARTITION)
                            ? Set.of(name, PartitionStatsIndex.PARTITION)
                            : Set.of(existing.get()));
        } else {
            removal.deleteUnlisted();
        }
        if (!present.contains(FilesIndex.PARTITION)) {
            new FileListingBuild(locked).run();
        }
        return definition;
    }

    private static Optional<KeyIndex> keyIndex(
            Snapshot table, String index, Optional<IndexDefinition> definition, List<FileSlice> slices) {
        long bytes = slices.stream().mapToLong(FileSlice::totalBytes).sum();
        int shards = Math.max(
                new NewIndexes(table.properties()).shardCount(index),
                Math.toIntExact(Math.min(bytes / DATA_BYTES_PER_SHARD, 10_000)));
        if (index.equals(RecordIndex.PARTITION)) {
            return Optional.of(new KeyIndex(index, shards, Optional.empty(), false));
        }
        return definition
                .filter(_ -> index.startsWith(SecondaryIndex.PREFIX))
                .map(secondary -> new KeyIndex(
                        index,
                        shards,
                        Optional.of(table.definition()
                                .column(secondary.sourceFields().getFirst())),
                        secondary.version().equals("V2")));
    }

    private static List<ColumnReference> statistics(
            Snapshot table, String index, Optional<IndexDefinition> definition) {
        StatisticsRecords records = new StatisticsRecords(table.properties().version() >= 9);
        // Before table version 8 no list is recorded, and readers expect all columns.
        Stream<ColumnReference> columns = !table.properties().hasCompletionTimes()
                ? table.definition().columns().stream()
                : definition.stream()
                        .flatMap(known -> known.sourceFields().stream())
                        .flatMap(name -> ColumnReference.find(table.definition().schema(), name).stream());
        return columns.filter(column -> index.equals(ColumnStatsIndex.PARTITION) && records.supports(column.type()))
                .toList();
    }
}
