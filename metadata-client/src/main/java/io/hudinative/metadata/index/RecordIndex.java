/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.metadata.slice.FileSlice;
import jakarta.annotation.Nullable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Maps each record key to one file group. It is not always right: of a key that several groups hold it names only one,
 * and it loses a live key when another copy is deleted, or when a delete loses to a row with a later event time.
 */
public record RecordIndex(MetadataTable metadata) {
    private static final CacheType<HashCode, Map<String, List<FileSlice>>> SHARDS_BY_PARTITION = new CacheType<>(
            "recordIndexShards",
            (_, shards) -> shards.values().stream()
                    .flatMap(List::stream)
                    .mapToLong(FileSlice::retainedBytes)
                    .sum());
    // The cost of a lookup is judged from about this many of its keys. Fewer keys touch fewer blocks, which favours the
    // index.
    private static final int SAMPLED_KEYS = 1000;
    private static final long ALWAYS_CHEAP_BYTES = 16 << 20;
    private static final int USUAL_BLOCK_BYTES = 256 << 10;
    // The index takes about three times the bytes of the table's key column.
    private static final int BYTES_PER_BYTE_OF_KEYS = 3;
    private static final MetadataTable.RecordMerger<FileGroup> NEWEST = (_, record) -> fileGroup(record);

    public static final String PARTITION = "record_index";

    private static final String PREFIX = "record-index-";
    private static final Pattern PARTITIONED_ID = Pattern.compile(PREFIX + "(.*)-\\d+-0");

    public record FileGroup(String partition, String fileId) {
        public static FileGroup of(FileSlice slice) {
            return new FileGroup(slice.partition(), slice.fileId());
        }
    }

    /** Whether each partition has its own index, and can hold a key that others hold too. */
    public boolean partitioned() {
        return PARTITIONED_ID
                .matcher(metadata.shards(PARTITION).getFirst().fileId())
                .matches();
    }

    public Map<String, FileGroup> lookup(Collection<String> keys) {
        return metadata.lookup(metadata.shards(PARTITION), keys, NEWEST);
    }

    /**
     * Whether a lookup of the keys would read more than a scan of the table's key column. It does not depend on the
     * cache.
     */
    public boolean lookupReadsMoreThanScan(List<String> keys) {
        if ((long) keys.size() * USUAL_BLOCK_BYTES <= ALWAYS_CHEAP_BYTES || partitioned()) {
            return false;
        }
        List<FileSlice> shards = metadata.shards(PARTITION);
        long allowed = shards.stream()
                        .mapToLong(shard -> shard.baseBytes() + shard.logBytes())
                        .sum()
                / BYTES_PER_BYTE_OF_KEYS;
        // The list alternates between a key's two encodings, so an odd step samples both.
        List<String> sample = Lists.transform(Lists.partition(keys, keys.size() / SAMPLED_KEYS | 1), List::getFirst);
        return (long) keys.size() * USUAL_BLOCK_BYTES > allowed
                && metadata.lookupBytes(shards, sample) > Math.max(ALWAYS_CHEAP_BYTES, allowed);
    }

    /** Streams the entries of one of {@link MetadataTable#shards}, as far as a lookup of their keys would find them. */
    public void forEachEntry(FileSlice shard, BiConsumer<Slice, FileGroup> action) {
        Optional<String> partition = partitioned() ? Optional.of(partitionOf(shard)) : Optional.empty();
        List<FileSlice> shards =
                partition.map(path -> shardsByPartition().get(path)).orElseGet(() -> metadata.shards(PARTITION));
        int number = shards.indexOf(shard);
        metadata.forEachRecord(shard, (key, record) -> {
            FileGroup group = fileGroup(record);
            if (group != null
                    && MetadataTable.shardOf(key.toStringUtf8(), shards.size()) == number
                    && (partition.isEmpty() || partition.get().equals(group.partition()))) {
                action.accept(key, group);
            }
        });
    }

    /** Asks one partition's own index. The result is empty if the partition has none. */
    public Optional<Map<String, FileGroup>> lookup(String partition, Collection<String> keys) {
        return Optional.ofNullable(shardsByPartition().get(partition)).map(own -> metadata.lookup(own, keys, NEWEST));
    }

    private Map<String, List<FileSlice>> shardsByPartition() {
        return metadata.table()
                .cache(SHARDS_BY_PARTITION)
                .get(
                        metadata.contentKey(),
                        () -> metadata.shards(PARTITION).stream().collect(groupingBy(RecordIndex::partitionOf)));
    }

    void forgetShards() {
        metadata.table().cache(SHARDS_BY_PARTITION).invalidate(metadata.contentKey());
    }

    private static String partitionOf(FileSlice shard) {
        return MetadataKeys.partitionPath(
                PartitionPaths.unescape(PARTITIONED_ID.matcher(shard.fileId()).replaceFirst("$1")));
    }

    @Nullable
    private static FileGroup fileGroup(AvroValue record) {
        AvroValue location = record.field("recordIndexMetadata");
        if (location.isNull()) {
            return null;
        }
        String partition =
                MetadataKeys.partitionPath(location.field("partitionName").asString(""));
        if (location.field("fileIdEncoding").asLong(0) != 0) {
            return new FileGroup(partition, location.field("fileId").asString());
        }
        long index = location.field("fileIndex").asLong(-1);
        UUID id = new UUID(
                location.field("fileIdHighBits").asLong(),
                location.field("fileIdLowBits").asLong());
        return new FileGroup(partition, index == -1 ? id.toString() : id + "-" + index);
    }
}
