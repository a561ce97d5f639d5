/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroContainer;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.time.InstantTime;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Parses a commit's file. It is JSON before table version 8 and Avro since, but an upgrade can leave both, so the
 * content decides.
 */
public final class CommitMetadataParser {
    private CommitMetadataParser() {}

    private record Body(
            Map<String, List<Stat>> partitionToWriteStats,
            Map<String, List<String>> partitionToReplaceFileIds,
            Map<String, String> extraMetadata,
            String operationType) {}

    private record Stat(
            String fileId,
            String path,
            String prevCommit,
            String baseFile,
            long numWrites,
            long numInserts,
            long numUpdateWrites,
            long numDeletes,
            long totalWriteBytes,
            long fileSizeInBytes,
            long logOffset,
            Map<String, Long> cdcStats) {}

    public static CommitMetadata parse(Slice content) {
        if (content.length() == 0) {
            return CommitMetadata.EMPTY;
        }
        return AvroContainer.hasMagic(content)
                ? fromAvro(AvroContainer.readRecord(content))
                : convert(Json.parse(content, Body.class));
    }

    public static CommitMetadata fromAvro(AvroValue record) {
        return convert(new Body(
                map(
                        record.field("partitionToWriteStats"),
                        stats -> stats.items().stream()
                                .map(CommitMetadataParser::stat)
                                .toList()),
                map(
                        record.field("partitionToReplaceFileIds"),
                        ids -> ids.items().stream().map(AvroValue::asString).toList()),
                map(record.field("extraMetadata"), value -> value.asString("")),
                record.field("operationType").asString("")));
    }

    private static Stat stat(AvroValue stat) {
        return new Stat(
                stat.field("fileId").asString(""),
                stat.field("path").asString(""),
                stat.field("prevCommit").asString(""),
                stat.field("baseFile").asString(""),
                stat.field("numWrites").asLong(0),
                stat.field("numInserts").asLong(0),
                stat.field("numUpdateWrites").asLong(0),
                stat.field("numDeletes").asLong(0),
                stat.field("totalWriteBytes").asLong(0),
                stat.field("fileSizeInBytes").asLong(0),
                stat.field("logOffset").asLong(0),
                map(stat.field("cdcStats"), size -> size.asLong(0)));
    }

    private static <V> Map<String, V> map(AvroValue map, Function<AvroValue, V> converter) {
        Map<String, V> entries = new HashMap<>();
        map.forEachEntry((key, value) -> entries.put(key, converter.apply(value)));
        return entries;
    }

    private static CommitMetadata convert(Body body) {
        Map<String, String> extra = new HashMap<>(entries(body.extraMetadata()));
        Optional<String> schema = text(extra.remove("schema")).filter(avro -> !avro.equals("\"null\""));
        Optional<String> internalSchema = text(extra.remove("latest_schema"));
        return new CommitMetadata(
                ImmutableMap.copyOf(Maps.transformEntries(
                        byFolder(body.partitionToWriteStats()),
                        (partition, stats) -> stats.stream()
                                .filter(stat -> stat != null && !Strings.isNullOrEmpty(stat.path()))
                                .map(stat -> convert(partition, stat))
                                .collect(toImmutableList()))),
                ImmutableMap.copyOf(Maps.transformValues(
                        byFolder(body.partitionToReplaceFileIds()),
                        ids -> ids.stream().filter(Objects::nonNull).collect(toImmutableSet()))),
                schema,
                internalSchema,
                Strings.nullToEmpty(body.operationType()),
                ImmutableMap.copyOf(extra));
    }

    private static WriteStat convert(String partition, Stat stat) {
        Map<String, Long> changeFiles = new TreeMap<>();
        entries(stat.cdcStats()).forEach((path, size) -> changeFiles.put(fileName(path), size));
        return new WriteStat(
                Strings.nullToEmpty(stat.fileId()),
                FileName.of(partition, stat.path()),
                text(stat.prevCommit()).map(InstantTime::of),
                text(stat.baseFile()).map(CommitMetadataParser::fileName),
                stat.numWrites(),
                stat.numInserts(),
                stat.numUpdateWrites(),
                stat.numDeletes(),
                stat.totalWriteBytes(),
                stat.fileSizeInBytes(),
                stat.logOffset(),
                ImmutableMap.copyOf(changeFiles));
    }

    /** Commits name a partition as its key generator spelled it, where listings name its folder. */
    private static <V> Map<String, List<V>> byFolder(@Nullable Map<String, List<V>> byPartition) {
        Map<String, List<V>> byFolder = new LinkedHashMap<>();
        entries(byPartition)
                .forEach((partition, items) -> byFolder.computeIfAbsent(
                                PartitionPaths.folder(partition), _ -> new ArrayList<>())
                        .addAll(items));
        return byFolder;
    }

    private static <V> Map<String, V> entries(@Nullable Map<String, V> map) {
        return map == null ? Map.of() : Maps.filterValues(map, Objects::nonNull);
    }

    private static Optional<String> text(@Nullable String value) {
        return Optional.ofNullable(value).filter(text -> !text.isEmpty() && !text.equals("null"));
    }

    private static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
