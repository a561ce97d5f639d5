/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.ColumnRange;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Gives the records of a shard of the metadata table as a compaction leaves them: one for each key that is not deleted.
 *
 * @param keptFiles says by a file's name whether its column statistics stay
 */
public record ShardRecords(Snapshot snapshot, MetadataTable metadata, Predicate<String> keptFiles) {
    private static final String STATISTICS = "ColumnStatsMetadata";

    public void forEach(String index, FileSlice shard, BiConsumer<Slice, Slice> action) {
        metadata.forEachKey(
                shard,
                (key, records) -> merge(index, key, records).ifPresent(value -> action.accept(key.copy(), value)));
    }

    private Optional<Slice> merge(String index, Slice key, List<AvroValue> records) {
        AvroValue newest = records.getLast();
        if (index.equals(FilesIndex.PARTITION)) {
            return listing(key.toStringUtf8(), records);
        }
        if (index.equals(RecordIndex.PARTITION)) {
            return Optional.of(newest)
                    .filter(record -> !record.field("recordIndexMetadata").isNull())
                    .map(MetadataRecords::converted);
        }
        if (Stream.of(STATISTICS, "BloomFilterMetadata", "SecondaryIndexMetadata")
                .anyMatch(field -> newest.field(field).field("isDeleted").isTrue())) {
            return Optional.empty();
        }
        // Nothing else deletes the values of a column that has been dropped or renamed.
        if (!newest.field(STATISTICS).isNull()
                && column(newest.field(STATISTICS)).isEmpty()) {
            return Optional.empty();
        }
        if (index.equals(ColumnStatsIndex.PARTITION)
                && !keptFiles.test(newest.field(STATISTICS).field("fileName").asString(""))) {
            return Optional.empty();
        }
        boolean whole = records.size() == 1
                || newest.field(STATISTICS).isNull()
                || newest.field(STATISTICS).field("isTightBound").isTrue();
        return whole
                ? Optional.of(MetadataRecords.converted(newest))
                : statistics(index, Lists.transform(records, record -> record.field(STATISTICS)));
    }

    private static Optional<Slice> listing(String key, List<AvroValue> records) {
        Map<String, Long> sizes = new TreeMap<>();
        records.forEach(record -> FilesIndex.fold(sizes, record));
        return Optional.of(MetadataRecords.listing(
                key, Maps.transformValues(sizes, size -> new MetadataRecords.Listed(size, false))));
    }

    /** Hudi adds to the statistics of a log that it appends to, and of a partition. */
    private Optional<Slice> statistics(String index, List<AvroValue> records) {
        StatisticsRecords codec = StatisticsRecords.of(metadata, index, snapshot.properties());
        AvroValue newest = records.getLast();
        return column(newest).filter(column -> codec.supports(column.type())).map(column -> {
            ColumnRange range = ColumnRange.EMPTY;
            for (AvroValue record : records) {
                boolean deleted = record.field("isDeleted").isTrue();
                ColumnRange before = deleted || record.field("isTightBound").isTrue() ? ColumnRange.EMPTY : range;
                range = deleted ? before : before.plus(codec.decode(column.type(), record));
            }
            String name = newest.field("fileName").asString("");
            return index.equals(ColumnStatsIndex.PARTITION)
                    ? codec.ofFile(name, column, range)
                    : codec.ofPartition(name, column, range, true);
        });
    }

    private Optional<ColumnReference> column(AvroValue statistics) {
        return ColumnReference.find(
                snapshot.definition().schema(), statistics.field("columnName").asString(""));
    }
}
