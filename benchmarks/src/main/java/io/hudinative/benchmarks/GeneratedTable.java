/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import com.google.common.collect.Iterables;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.avro.model.HoodieMetadataColumnStats;
import org.apache.hudi.avro.model.HoodieMetadataRecord;
import org.apache.hudi.avro.model.LongWrapper;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.hash.ColumnIndexID;
import org.apache.hudi.common.util.hash.FileIndexID;
import org.apache.hudi.common.util.hash.PartitionIndexID;
import org.apache.hudi.io.compress.CompressionCodec;
import org.apache.hudi.io.hfile.HFileContext;
import org.apache.hudi.io.hfile.HFileWriter;
import org.apache.hudi.io.hfile.HFileWriterImpl;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.metadata.MetadataPartitionType;

/**
 * A table that Hudi created, whose metadata table then gets base files that list many data files, with statistics of
 * one column. Hudi's own classes encode them. The data files do not exist, so it can be planned but not read.
 */
final class GeneratedTable {
    static final int FILES_PER_PARTITION = 100;
    static final long VALUES_PER_FILE = 1000;

    private static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.INT, Column.PART, ValueType.INT, Column.TS, ValueType.LONG));
    private static final int BLOCK_BYTES = 1 << 20;

    private GeneratedTable() {}

    /** File n holds the values of ts from n times {@link #VALUES_PER_FILE}. */
    static void write(Path folder, int files) throws IOException {
        HudiWriter writer = new HudiWriter(
                folder,
                new TableLayout(
                        9,
                        TableLayout.Storage.COPY_ON_WRITE,
                        TableLayout.Merge.COMMIT_TIME,
                        Set.of(TableLayout.Feature.METADATA_TABLE, TableLayout.Feature.COLUMN_STATS)),
                COLUMNS);
        for (int commit = 0; commit < 2; commit++) {
            writer.write(
                    Batch.upsert(COLUMNS, List.of(new Row(Map.of(Column.ID, commit, Column.PART, 0, Column.TS, 0)))));
        }
        List<String> partitions = IntStream.range(0, files / FILES_PER_PARTITION)
                .mapToObj(Integer::toString)
                .toList();
        Random random = new Random(files);
        SortedMap<String, byte[]> listing = new TreeMap<>();
        SortedMap<String, byte[]> statistics = new TreeMap<>();
        add(listing, HoodieMetadataPayload.createPartitionListRecord(partitions));
        long first = 0;
        for (String partition : partitions) {
            Map<String, Long> sizes = new HashMap<>();
            for (int file = 0; file < FILES_PER_PARTITION; file++, first += VALUES_PER_FILE) {
                String name = "%s-0_%d-12-345_20200101000000000.parquet"
                        .formatted(new UUID(random.nextLong(), random.nextLong()), file);
                sizes.put(name, 120L << 20);
                String key = HoodieMetadataPayload.getColumnStatsIndexKey(
                        new PartitionIndexID(partition),
                        new FileIndexID(name),
                        new ColumnIndexID(Column.TS.fieldName()));
                statistics.put(key, HoodieAvroUtils.avroToBytes(statistics(name, first)));
            }
            add(listing, HoodieMetadataPayload.createPartitionFilesRecord(partition, sizes, List.of()));
        }
        writeBaseFile(folder, FilesIndex.PARTITION, listing);
        writeBaseFile(folder, ColumnStatsIndex.PARTITION, statistics);
    }

    private static HoodieMetadataRecord statistics(String fileName, long first) {
        return HoodieMetadataRecord.newBuilder()
                .setKey("")
                .setType(MetadataPartitionType.COLUMN_STATS.getRecordType())
                .setFilesystemMetadata(null)
                .setColumnStatsMetadata(HoodieMetadataColumnStats.newBuilder()
                        .setFileName(fileName)
                        .setColumnName(Column.TS.fieldName())
                        .setMinValue(new LongWrapper(first))
                        .setMaxValue(new LongWrapper(first + VALUES_PER_FILE - 1))
                        .setValueCount(VALUES_PER_FILE)
                        .setNullCount(0L)
                        .setIsDeleted(false)
                        .build())
                .build();
    }

    private static void add(Map<String, byte[]> cells, HoodieRecord<HoodieMetadataPayload> record) throws IOException {
        cells.put(
                record.getRecordKey(),
                HoodieAvroUtils.avroToBytes(
                        record.getData().getInsertValue(null).get()));
    }

    private static void writeBaseFile(Path table, String partition, SortedMap<String, byte[]> cells)
            throws IOException {
        FileSlice shard = Iterables.getOnlyElement(TestTables.latest(TestTables.access(table))
                .index(partition)
                .orElseThrow()
                .shards(partition));
        String name = shard.base()
                .map(BaseFile::name)
                .orElseGet(() -> "%s_0-0-0_%s.hfile"
                        .formatted(
                                shard.fileId(),
                                shard.logs().getFirst().parsedName().instant()));
        try (HFileWriter writer = new HFileWriterImpl(
                HFileContext.builder()
                        .compressionCodec(CompressionCodec.GZIP)
                        .blockSize(BLOCK_BYTES)
                        .build(),
                Files.newOutputStream(table.resolve(shard.partition()).resolve(name)))) {
            for (Map.Entry<String, byte[]> cell : cells.entrySet()) {
                writer.append(cell.getKey(), cell.getValue());
            }
            writer.appendFileInfo(
                    "schema", HoodieMetadataRecord.getClassSchema().toString().getBytes(UTF_8));
        }
    }

    /** Repeats the newest commit under a later instant, with its logs in the metadata table, which nothing compacts. */
    static void repeatNewestCommit(Path table, int times) throws IOException {
        TimelineInstant newest =
                TestTables.latest(TestTables.access(table)).timeline().writes().getLast();
        List<Path> files;
        try (Stream<Path> all = Files.walk(table.resolve(".hoodie"))) {
            files = all.filter(file -> Files.isRegularFile(file)
                            && file.getFileName()
                                    .toString()
                                    .contains(newest.time().text()))
                    .toList();
        }
        Instant start = newest.completionTime().orElseThrow().toInstant(UTC).orElseThrow();
        for (int copy = 1; copy <= times; copy++) {
            String time = InstantTime.of(start.plusSeconds(copy), UTC).text();
            String completion =
                    InstantTime.of(start.plusSeconds(copy).plusMillis(1), UTC).text();
            for (Path file : files) {
                String name = file.getFileName()
                        .toString()
                        .replaceFirst("^(\\d+)_\\d+", "$1_" + completion)
                        .replace(newest.time().text(), time);
                Files.writeString(
                        file.resolveSibling(name),
                        Files.readString(file, ISO_8859_1).replace(newest.time().text(), time),
                        ISO_8859_1);
            }
        }
    }
}
