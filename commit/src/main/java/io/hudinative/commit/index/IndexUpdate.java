/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.MetadataTable;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** The changes of one action to the indexes of the metadata table. */
public final class IndexUpdate implements AutoCloseable {
    /** An empty value deletes the key. */
    private final Map<String, SortedMap<Slice, Optional<Slice>>> records = new TreeMap<>();

    private final Map<Shard, ShardLog> logs = new ConcurrentHashMap<>();

    record Shard(String index, int number) {}

    public void put(String index, String key, Slice value) {
        records.computeIfAbsent(index, _ -> new TreeMap<>()).put(utf8Slice(key), Optional.of(value));
    }

    public void delete(String index, String key) {
        records.computeIfAbsent(index, _ -> new TreeMap<>()).put(utf8Slice(key), Optional.empty());
    }

    /** Returns the log of a shard, for an index whose changes are too many to sort in memory. */
    public ShardLog log(String index, int shard, InstantTime time) {
        return logs.computeIfAbsent(new Shard(index, shard), _ -> new ShardLog(index, time));
    }

    /** Streams the records that were {@link #put} and that belong into one shard. */
    public void forEachRecord(String index, int shard, int shardCount, BiConsumer<Slice, Slice> action) {
        records.getOrDefault(index, new TreeMap<>()).forEach((key, value) -> {
            if (value.isPresent() && MetadataTable.shardOf(key.toStringUtf8(), shardCount) == shard) {
                action.accept(key, value.get());
            }
        });
    }

    /** Returns the logs that are not empty. */
    Map<Shard, ShardLog> toLogs(MetadataTable metadata, InstantTime time) {
        records.forEach((index, changes) -> {
            int count = metadata.shards(index).size();
            changes.forEach((key, value) -> {
                ShardLog log = log(index, MetadataTable.shardOf(key.toStringUtf8(), count), time);
                value.ifPresentOrElse(present -> log.put(key, present), () -> log.delete(key));
            });
        });
        records.clear();
        return Maps.filterValues(logs, log -> !log.isEmpty());
    }

    @Override
    public void close() {
        logs.values().forEach(ShardLog::close);
    }
}
