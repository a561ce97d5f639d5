/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.time.ZoneOffset.UTC;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import jakarta.annotation.Nullable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Maps each record key to one file group. It is not always right: of a key that several groups hold it names only one,
 * and it loses a live key when another copy is deleted, or when a delete loses to a row with a later event time.
 */
public record RecordIndex(MetadataTable metadata) {
    private static final CacheType<Long, Map<String, List<FileSlice>>> SHARDS_BY_PARTITION = new CacheType<>(
            "recordIndexShards",
            (_, shards) -> shards.values().stream()
                    .flatMap(List::stream)
                    .mapToLong(FileSlice::retainedBytes)
                    .sum());
    // Judging by so many of the keys errs towards the index.
    private static final int SAMPLED_KEYS = 1000;
    private static final long ALWAYS_CHEAP_BYTES = 16 << 20;
    private static final int USUAL_BLOCK_BYTES = 256 << 10;
    // The index takes about three times the bytes of the table's key column.
    private static final int BYTES_PER_BYTE_OF_KEYS = 3;
    private static final long QUARTER_HOUR_MILLIS = 900_000;
    private static final long LARGEST_ZONE_OFFSET_MILLIS = 18 * 3_600_000;
    private static final MetadataTable.RecordMerger<Entry> NEWEST = new MetadataTable.RecordMerger<>() {
        @Override
        public Entry apply(@Nullable Entry older, AvroValue record) {
            AvroValue time = record.field("recordIndexMetadata").field("instantTime");
            return new Entry(
                    Optional.ofNullable(fileGroup(record)),
                    time.isNull() ? OptionalLong.empty() : OptionalLong.of(time.asLong()));
        }

        @Override
        public Entry deleted() {
            return new Entry(Optional.empty(), OptionalLong.empty());
        }
    };

    public static final String PARTITION = "record_index";

    private static final String PREFIX = "record-index-";
    private static final Pattern PARTITIONED_ID = Pattern.compile(PREFIX + "(.*)-\\d+-0");

    public record FileGroup(String partition, String fileId) {
        public static FileGroup of(FileSlice slice) {
            return new FileGroup(slice.partition(), slice.fileId());
        }
    }

    /**
     * @param group empty if the index's logs have removed the key
     * @param placedMillis the time of the commit that put it there, as its writer's zone reads that
     */
    public record Entry(Optional<FileGroup> group, OptionalLong placedMillis) {}

    /** Whether each partition has its own index, and can hold a key that others hold too. */
    public boolean partitioned() {
        return PARTITIONED_ID
                .matcher(metadata.shards(PARTITION).getFirst().fileId())
                .matches();
    }

    public Map<String, FileGroup> lookup(Collection<String> keys) {
        return groups(entries(keys));
    }

    public Optional<Map<String, FileGroup>> lookup(String partition, Collection<String> keys) {
        return entries(partition, keys).map(RecordIndex::groups);
    }

    public static Map<String, FileGroup> groups(Map<String, Entry> entries) {
        return Maps.transformValues(
                Maps.filterValues(entries, entry -> entry.group().isPresent()),
                entry -> entry.group().orElseThrow());
    }

    public Map<String, Entry> entries(Collection<String> keys) {
        return metadata.lookup(metadata.shards(PARTITION), keys, NEWEST);
    }

    /** Whether a lookup of the keys would read more than a scan of the table's key column. It does not depend on the cache. */
    public boolean dearerThanScan(List<String> keys) {
        if ((long) keys.size() * USUAL_BLOCK_BYTES <= ALWAYS_CHEAP_BYTES || partitioned()) {
            return false;
        }
        List<FileSlice> shards = metadata.shards(PARTITION);
        long allowed = shards.stream()
                        .mapToLong(shard -> shard.baseBytes() + shard.logBytes())
                        .sum()
                / BYTES_PER_BYTE_OF_KEYS;
        // An odd step takes both spellings of keys that have two.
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

    /** A time since which the entry's key has been in its group. The making of an index dates its entries too early. */
    public Optional<InstantTime> placedBy(Entry entry) {
        List<Commit> commits = metadata.state().commits();
        return entry.placedMillis().stream()
                .boxed()
                .flatMap(millis -> commits.stream()
                        .filter(commit ->
                                commit.time().equals(commits.getFirst().time()) || mayHaveWritten(commit, millis)))
                .map(commit ->
                        Comparators.max(commit.time(), commit.instant().cursor().completed()))
                .max(naturalOrder());
    }

    private static boolean mayHaveWritten(Commit commit, long millis) {
        if (commit.instant().is(Action.COMMIT)
                || commit.metadata().writes(PARTITION).isEmpty()) {
            return false;
        }
        return !MetadataTimeline.mirrorsAnAction(commit)
                || commit.time().toInstant(UTC).stream()
                        .map(time -> time.toEpochMilli() - millis)
                        .allMatch(offset ->
                                offset % QUARTER_HOUR_MILLIS == 0 && Math.abs(offset) <= LARGEST_ZONE_OFFSET_MILLIS);
    }

    /** Empty if the partition has no index. */
    public Optional<Map<String, Entry>> entries(String partition, Collection<String> keys) {
        return Optional.ofNullable(shardsByPartition().get(partition)).map(own -> metadata.lookup(own, keys, NEWEST));
    }

    private Map<String, List<FileSlice>> shardsByPartition() {
        return metadata.table()
                .cache(SHARDS_BY_PARTITION)
                .get(
                        metadata.id(),
                        () -> metadata.shards(PARTITION).stream().collect(groupingBy(RecordIndex::partitionOf)));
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
