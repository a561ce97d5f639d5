/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.PartitionMarker;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.hfile.HFileWriter;
import io.hudinative.format.log.LogWriter;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates and drops the indexes of the metadata table. An index counts only while hoodie.properties lists it. */
public record IndexBuilder(LockedTable table, TableProperties properties) {
    public static final String INDEXES = "hoodie.table.metadata.partitions";
    public static final String DEFINITIONS_KEY = "hoodie.table.index.defs.path";
    public static final String DEFINITIONS = ".hoodie/.index_defs/index.json";

    /** Gives the records of each shard, in the order of their keys' bytes. */
    public interface Records {
        Records NONE = (_, _) -> {};

        void forEach(int shard, BiConsumer<Slice, Slice> action);
    }

    /** Makes a metadata table without any index, in place of what its folder holds. */
    public void createMetadataTable() {
        table.files().deleteFolder(MetadataTimeline.FOLDER);
        Map<String, String> values = new HashMap<>(Map.of(
                "hoodie.table.name", properties.get("hoodie.table.name").orElseThrow() + "_metadata",
                "hoodie.table.type", "MERGE_ON_READ",
                "hoodie.table.version", Integer.toString(properties.version()),
                "hoodie.table.base.file.format", "HFILE",
                "hoodie.table.recordkey.fields", "key",
                "hoodie.populate.meta.fields", "false",
                "hoodie.compaction.payload.class", "org.apache.hudi.metadata.HoodieMetadataPayload"));
        values.putAll(
                properties.hasCompletionTimes()
                        ? Map.of(
                                "hoodie.table.initial.version", Integer.toString(properties.version()),
                                "hoodie.table.keygenerator.type", "HOODIE_TABLE_METADATA",
                                "hoodie.record.merge.mode", "CUSTOM",
                                "hoodie.record.merge.strategy.id", new UUID(0, 0).toString(),
                                "hoodie.timeline.layout.version", "2",
                                "hoodie.timeline.path", "timeline",
                                "hoodie.timeline.history.path", "history",
                                "hoodie.archivelog.folder", "history")
                        : Map.of(
                                "hoodie.table.keygenerator.class",
                                        "org.apache.hudi.metadata.HoodieTableMetadataKeyGenerator",
                                "hoodie.timeline.layout.version", "1",
                                "hoodie.archivelog.folder", "archived"));
        if (properties.utcTimeline()) {
            values.put("hoodie.table.timeline.timezone", "UTC");
        }
        table.files().publish(MetadataTimeline.FOLDER + "/" + TableProperties.PATH, PropertiesFile.ofNewTable(values));
    }

    /** Writes an index of a new metadata table. The caller then lists it in hoodie.properties. */
    public void write(String index, int shardCount, Records records) {
        write(index, shardCount, records, Optional.empty());
    }

    /**
     * Writes an index and commits it in the metadata table.
     *
     * @param instant an unused time that a later commit of the data table follows. Hudi's reserved times sort before the
     *         archive, where they would make archived commits look as if they had failed
     */
    public void write(String index, int shardCount, Records records, Optional<InstantTime> instant) {
        String folder = MetadataTimeline.FOLDER + "/" + index;
        TimelineFiles timeline = MetadataCommit.timelineOf(table, properties);
        InstantTime time = instant.filter(_ -> properties.hasCompletionTimes())
                .orElseGet(() -> firstUnusedTime(Timeline.list(table.table().storage(), timeline.folder())));
        table.files().deleteFolder(folder);
        timeline.start(time, Action.DELTACOMMIT, Optional.empty());
        PartitionMarker.create(table.files(), folder, 1, time);
        String prefix = index.equals(ColumnStatsIndex.PARTITION) ? "col-stats" : index.replace('_', '-');
        List<WrittenFile> written = table.access()
                .parallel()
                .onCores()
                .flatMap(IntStream.range(0, shardCount).boxed().toList(), shard -> {
                    String fileId = "%s-%04d-0".formatted(prefix, shard);
                    // A shard without records must exist too, as the number of shards decides where a key goes.
                    table.files()
                            .write(
                                    folder + "/" + new FileName(fileId, time, true, 1, "0-0-0").format(""),
                                    out -> new LogWriter(out, time, MetadataRecords.SCHEMA)
                                            .writeDeletes(index, List.of(), Optional.empty()));
                    return records == Records.NONE
                            ? Stream.empty()
                            : Stream.of(writeBase(
                                    table.files(),
                                    index,
                                    new FileName(fileId, time, false, 0, "0-0-0"),
                                    List.of(),
                                    action -> records.forEach(shard, action)));
                });
        table.lock().check();
        timeline.complete(time, Action.DELTACOMMIT, table.newTime(), MetadataCommit.body("BULK_INSERT", written));
    }

    /** Writes a shard's base file. */
    public static WrittenFile writeBase(
            WritableStorage files,
            String index,
            FileName name,
            List<String> slice,
            Consumer<BiConsumer<Slice, Slice>> records) {
        AtomicLong count = new AtomicLong();
        long length = files.write("%s/%s/%s".formatted(MetadataTimeline.FOLDER, index, name.format("hfile")), out -> {
            HFileWriter cells = new HFileWriter(out, MetadataRecords.SCHEMA);
            records.accept((key, value) -> {
                try {
                    cells.append(key, value);
                    count.incrementAndGet();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            cells.finish();
        });
        return WrittenFile.ofIndex(index, name.format("hfile"), length, slice, count.get(), 0);
    }

    /** Hudi commits a new index under a reserved time. Before table version 8 that is the last commit's, with a suffix. */
    private InstantTime firstUnusedTime(Timeline metadata) {
        String prefix = properties.hasCompletionTimes()
                ? "00000000000000"
                // A later compaction, which a rollback can leave, would name the files of the index that was dropped.
                : Stream.concat(table.timeline().newest().stream(), metadata.writeTimes())
                        .map(InstantTime::withoutSuffix)
                        .max(naturalOrder())
                        .map(InstantTime::text)
                        .orElse("00000000000000");
        return IntStream.iterate(properties.hasCompletionTimes() ? 0 : 10, number -> number + 1)
                .mapToObj(number -> InstantTime.of("%s%03d".formatted(prefix, number)))
                .filter(time -> metadata.find(time).isEmpty())
                .findFirst()
                .orElseThrow();
    }

    /**
     * Whether {@link #firstUnusedTime} can give the time. The builds of indexes take the suffixes from 010 on, and Hudi's
     * services of the metadata table take 001 to 009.
     */
    public static boolean isReserved(InstantTime time) {
        return time.initial() || time.text().matches("\\d{17}(?!00)\\d{3}");
    }

    /** Lists indexes in hoodie.properties, with the options that stop Spark from deleting them, or takes them off that list. */
    public void list(Set<String> indexes, boolean present) {
        PropertiesFile.update(table, values -> {
            TableProperties before = new TableProperties(values);
            Set<String> listed = present
                    ? Sets.union(before.metadataPartitions(), indexes)
                    : Sets.difference(before.metadataPartitions(), indexes);
            Set<String> unfinished = Sets.difference(before.unfinishedMetadataPartitions(), indexes);
            values.putAll(Map.of(
                    INDEXES,
                    String.join(",", new TreeSet<>(listed)),
                    INDEXES + ".inflight",
                    String.join(",", unfinished)));
            indexes.stream()
                    .flatMap(index -> NewIndexes.enablingOption(index).stream())
                    .forEach(option -> values.put(option, Boolean.toString(present)));
            if (indexes.contains(RecordIndex.PARTITION)) {
                IndexType.followRecordIndex(values, present);
                values.computeIfPresent(
                        "hoodie.metadata.global.record.level.index.enable", (_, _) -> Boolean.toString(present));
            }
            if (properties.hasCompletionTimes()
                    && table.table().storage().stat(DEFINITIONS).isPresent()) {
                values.putIfAbsent(DEFINITIONS_KEY, DEFINITIONS);
            }
        });
    }

    /** Changes index.json, which tables have from version 8 on. */
    public void updateDefinitions(Consumer<Map<String, IndexDefinition>> change) {
        Map<String, IndexDefinition> before = IndexDefinition.read(table.access(), properties);
        Map<String, IndexDefinition> after = new TreeMap<>(before);
        change.accept(after);
        if (properties.hasCompletionTimes() && !after.equals(before)) {
            table.files()
                    .replace(
                            DEFINITIONS,
                            properties.version() >= 9
                                    ? Json.write(new IndexDefinition.Definitions(after))
                                    : Json.write(
                                            Map.of("indexDefinitions", Maps.transformValues(after, Unversioned::of))));
        }
    }

    /** Hudi 1.0 knows no versions of indexes. */
    record Unversioned(
            String indexName,
            String indexType,
            String indexFunction,
            List<String> sourceFields,
            Map<String, String> indexOptions) {
        static Unversioned of(IndexDefinition index) {
            return new Unversioned(
                    index.indexName(),
                    index.indexType(),
                    index.indexFunction(),
                    index.sourceFields(),
                    index.indexOptions());
        }
    }
}
