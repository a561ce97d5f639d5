/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.TypeReference;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroContainer;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.time.InstantTime;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Parses a commit's file. It is JSON before table version 8 and Avro since, but an upgrade can leave both, so the
 * content decides. The list of written files can take hundreds of megabytes, so it is streamed, and only the few fields
 * of {@link WriteStat} are kept of each.
 */
public final class CommitMetadataParser {
    private static final String WRITES = "partitionToWriteStats";
    private static final String REPLACED = "partitionToReplaceFileIds";
    private static final String EXTRA = "extraMetadata";
    private static final String OPERATION = "operationType";

    private final LongConsumer reserve;
    private final Map<String, List<WriteStat>> writes = new LinkedHashMap<>();
    private final Set<String> growing = new HashSet<>();
    private Map<String, List<String>> replaced;
    private Map<String, String> extraMetadata;
    private String operation;

    private CommitMetadataParser(LongConsumer reserve) {
        this.reserve = reserve;
    }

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
        return parse(content.getInput(), _ -> {});
    }

    /** What an inflight write is going to do, before it has any file. */
    public record Plan(String operation, Set<String> growingPartitions) {}

    public static Plan parsePlan(Slice content) {
        CommitMetadataParser parser = read(content.getInput(), _ -> {});
        return new Plan(Strings.nullToEmpty(parser.operation), Set.copyOf(parser.growing));
    }

    /** @param reserve is told the bytes of heap that each written file takes, and may refuse them by throwing */
    static CommitMetadata parse(InputStream content, LongConsumer reserve) {
        return read(content, reserve).build();
    }

    private static CommitMetadataParser read(InputStream content, LongConsumer reserve) {
        CommitMetadataParser parser = new CommitMetadataParser(reserve);
        try (PushbackInputStream in = new PushbackInputStream(content, Integer.BYTES)) {
            byte[] start = in.readNBytes(Integer.BYTES);
            in.unread(start);
            if (AvroContainer.hasMagic(wrappedBuffer(start))) {
                parser.readOtherFields(AvroContainer.streamRecord(in, WRITES, parser::avroWritesOf));
            } else if (start.length > 0) {
                parser.readJson(Json.stream(in));
            }
        } catch (IOException e) {
            throw new MalformedException("its JSON is not valid", e);
        }
        return parser;
    }

    public static CommitMetadata fromAvro(AvroValue record) {
        CommitMetadataParser parser = new CommitMetadataParser(_ -> {});
        record.field(WRITES).forEachEntry((partition, stats) -> stats.items().forEach(parser.avroWritesOf(partition)));
        parser.readOtherFields(record::field);
        return parser.build();
    }

    private void readJson(JsonParser json) throws IOException {
        checkFormat(json.nextToken() == JsonToken.START_OBJECT, "its JSON is not an object");
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            json.nextToken();
            switch (field) {
                case WRITES -> readJsonWrites(json);
                case REPLACED -> replaced = json.readValueAs(new TypeReference<Map<String, List<String>>>() {});
                case EXTRA -> extraMetadata = json.readValueAs(new TypeReference<Map<String, String>>() {});
                case OPERATION -> operation = json.readValueAs(String.class);
                default -> json.skipChildren();
            }
        }
        checkFormat(json.nextToken() == null, "its JSON goes on after its end");
    }

    private void readJsonWrites(JsonParser json) throws IOException {
        if (json.hasToken(JsonToken.VALUE_NULL)) {
            return;
        }
        checkFormat(json.isExpectedStartObjectToken(), "its written files are not listed by partition");
        for (String partition = json.nextFieldName(); partition != null; partition = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                checkFormat(json.isExpectedStartArrayToken(), "a partition's written files are not a list");
                Consumer<Stat> add = writesOf(partition);
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    add.accept(json.readValueAs(Stat.class));
                }
            }
        }
    }

    private void readOtherFields(Function<String, AvroValue> fields) {
        replaced = map(
                fields.apply(REPLACED),
                ids -> ids.items().stream().map(AvroValue::asString).toList());
        extraMetadata = map(fields.apply(EXTRA), value -> value.asString(""));
        operation = fields.apply(OPERATION).asString("");
    }

    private Consumer<AvroValue> avroWritesOf(String partition) {
        Consumer<Stat> add = writesOf(partition);
        return stat -> add.accept(stat(stat));
    }

    private Consumer<Stat> writesOf(String partition) {
        String folder = PartitionPaths.folder(partition);
        List<WriteStat> files = writes.computeIfAbsent(folder, _ -> new ArrayList<>());
        return stat -> {
            if (stat != null && stat.numInserts() > 0) {
                growing.add(folder);
            }
            if (stat != null && !Strings.isNullOrEmpty(stat.path())) {
                files.add(convert(folder, stat));
                reserve.accept(files.getLast().retainedBytes());
            }
        };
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

    private CommitMetadata build() {
        Map<String, String> extra = new HashMap<>(entries(extraMetadata));
        Optional<String> schema = text(extra.remove("schema")).filter(avro -> !avro.equals("\"null\""));
        Optional<String> internalSchema = text(extra.remove("latest_schema"));
        return new CommitMetadata(
                ImmutableMap.copyOf(Maps.transformValues(writes, List::copyOf)),
                ImmutableMap.copyOf(Maps.transformValues(
                        byFolder(replaced),
                        ids -> ids.stream().filter(Objects::nonNull).collect(toImmutableSet()))),
                schema,
                internalSchema,
                Strings.nullToEmpty(operation),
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
