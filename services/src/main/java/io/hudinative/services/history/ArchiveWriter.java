/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.history;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.format.Cancellation;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.parquet.KnownColumns;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetOutput;
import io.hudinative.format.parquet.ParquetSchema;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ArchivedTimeline;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.TypeUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.parquet.format.CompressionCodec;

/** Adds actions to an archive, which is Parquet files that a numbered manifest lists. */
record ArchiveWriter(LockedTable table, TimelineFiles timeline, String folder) {
    private static final Schema SCHEMA = SchemaBuilder.record("HoodieLSMTimelineInstant")
            .namespace("org.apache.hudi.avro.model")
            .fields()
            .optionalString("instantTime")
            .optionalString("completionTime")
            .optionalString("action")
            .optionalBytes("metadata")
            .optionalBytes("plan")
            .name("version")
            .type()
            .intType()
            .intDefault(1)
            .endRecord();

    // As in Hudi, this many files of one level are merged into one of the next, unless they are large.
    private static final int FILES_PER_LEVEL = 10;
    private static final long LARGEST_MERGED_BYTES = 256 << 20;
    private static final int KEPT_MANIFESTS = 3;

    record Manifest(List<Entry> files) {}

    record Entry(String fileName, long fileLen) {
        String part(int index) {
            return Splitter.onPattern("[_.]").splitToList(fileName).get(index);
        }
    }

    private interface Rows {
        void forEach(Consumer<List<Slice>> action);
    }

    void add(List<TimelineInstant> all) {
        List<Entry> files = new ArrayList<>(Lists.transform(
                new ArchivedTimeline(table.access(), folder).files(), file -> new Entry(file.name(), file.length())));
        // A failure can have left these active although the archive has them.
        Set<InstantTime> archived = new HashSet<>();
        files.stream()
                .filter(file ->
                        !InstantTime.of(file.part(1)).isBefore(all.getFirst().time()))
                .forEach(file -> rowsOf(file)
                        .forEach(row ->
                                archived.add(InstantTime.of(row.getFirst().toStringUtf8()))));
        List<TimelineInstant> instants = all.stream()
                .filter(instant -> !archived.contains(instant.time()))
                .toList();
        if (!instants.isEmpty()) {
            files.add(write(
                    instants.getFirst().time().text(),
                    instants.getLast().time().text(),
                    0,
                    action -> instants.forEach(instant -> action.accept(row(instant)))));
        }
        for (int level = 0; merge(files, level); level++) {
            Cancellation.check();
        }
        publish(files);
    }

    private boolean merge(List<Entry> files, int level) {
        List<Entry> small = files.stream()
                .filter(file -> file.part(2).equals(Integer.toString(level))
                        && file.fileLen() < LARGEST_MERGED_BYTES / FILES_PER_LEVEL)
                .sorted(comparing(Entry::fileName))
                .toList();
        if (small.size() < FILES_PER_LEVEL) {
            return false;
        }
        files.removeAll(small);
        files.add(write(
                small.getFirst().part(0),
                small.stream().map(file -> file.part(1)).max(naturalOrder()).orElseThrow(),
                level + 1,
                action -> small.forEach(file -> rowsOf(file).forEach(action))));
        return true;
    }

    private List<Slice> row(TimelineInstant instant) {
        TableStorage storage = table.table().storage();
        Slice plan = TimelineFiles.startedAs(instant).stream()
                .filter(action -> action != Action.COMMIT && action != Action.DELTACOMMIT)
                .flatMap(action -> storage.stat(timeline.requested(instant.time(), action)).stream())
                .findFirst()
                .map(file -> storage.readFully(file, Commit.MAX_INSTANT_BYTES))
                .orElse(EMPTY_SLICE);
        return List.of(
                utf8Slice(instant.time().text()),
                utf8Slice(instant.cursor().completed().text()),
                utf8Slice(instant.action().label()),
                storage.readFully(instant.file(), Integer.MAX_VALUE),
                plan);
    }

    private Rows rowsOf(Entry file) {
        return action -> {
            try (ParquetFile parquet = ParquetFile.open(
                    table.access(), new StoredFile(folder + "/" + file.fileName(), file.fileLen(), 0))) {
                parquet.forEachBinaryRow(
                        List.of("instanttime", "completiontime", "action", "metadata", "plan"), action);
            }
        };
    }

    private Entry write(String first, String last, int level, Rows rows) {
        String name = "%s_%s_%s.parquet".formatted(first, last, level);
        String path = folder + "/" + name;
        // Until the archive has a manifest, readers take every file in its folder. So none may be left half written.
        table.files().overwrite(path, out -> {
            ParquetOutput parquet = new ParquetOutput(
                    out, ParquetSchema.of(SCHEMA, AvroTypes.of(SCHEMA)), KnownColumns.NONE, CompressionCodec.GZIP);
            rows.forEach(row -> {
                Stream<Block> values = row.stream()
                        .map(value -> TypeUtils.writeNativeValue(VARBINARY, value.length() == 0 ? null : value));
                try {
                    parquet.write(new Page(Stream.concat(values, Stream.of(TypeUtils.writeNativeValue(INTEGER, 1L)))
                            .toArray(Block[]::new)));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            parquet.finish(Map.of("parquet.avro.schema", SCHEMA.toString()));
        });
        return new Entry(
                name,
                table.table()
                        .storage()
                        .stat(path)
                        .orElseThrow(() -> table.access().missing(path))
                        .length());
    }

    /** Readers may still use an older manifest, so the last few stay, with their files. */
    private void publish(List<Entry> files) {
        TableStorage storage = table.table().storage();
        List<StoredFile> stored = storage.list(folder);
        NavigableMap<Long, StoredFile> manifests = new TreeMap<>();
        stored.stream()
                .filter(file -> file.name().matches("manifest_\\d{1,18}"))
                .forEach(file -> manifests.put(Long.parseLong(file.name().substring("manifest_".length())), file));
        long version = manifests.isEmpty() ? 1 : manifests.lastKey() + 1;
        table.lock().check();
        table.files().publish(folder + "/manifest_" + version, Json.write(new Manifest(files)));
        table.files().replace(folder + "/_version_", Long.toString(version).getBytes(UTF_8));
        Set<String> needed = new HashSet<>(Lists.transform(files, Entry::fileName));
        manifests.tailMap(version - KEPT_MANIFESTS, false).values().forEach(manifest -> {
            needed.add(manifest.name());
            table.access()
                    .parse(manifest, Integer.MAX_VALUE, json -> Json.parse(json, Manifest.class))
                    .files()
                    .forEach(file -> needed.add(file.fileName()));
        });
        table.files()
                .delete(stored.stream()
                        .filter(file ->
                                file.name().matches("manifest_\\d+|[\\d_]+\\.parquet") && !needed.contains(file.name()))
                        .map(StoredFile::path)
                        .toList());
    }
}
