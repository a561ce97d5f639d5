/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import jakarta.annotation.Nullable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads Hudi's metadata table for one query and one snapshot. That is a merge-on-read table of sorted key-value files
 * below {@code .hoodie/metadata}. Each of its partitions is one index, whose keys a hash spreads over file groups,
 * called shards here.
 */
public final class MetadataTable {
    private static final int MANY_KEYS = 16;
    private static final int BLOCK_BYTES = 1 << 20;
    // A file's blocks inflate to about five times its length, so a file of this share fills a tenth of the cache.
    private static final int CACHE_BYTES_PER_BYTE_OF_A_SMALL_FILE = 50;

    private static final Pattern SHARD_NUMBER = Pattern.compile("-(\\d{1,9})(?:-0)?$");

    private final TableAccess table;
    private final HashCode contentKey;
    private final Map<String, IndexDefinition> definitions;
    // A pinned state has no timeline, as it lists nothing.
    private final Optional<MetadataTimeline> state;
    private final Set<String> partitions;
    private final Map<String, List<FileSlice>> pinnedShards;
    private final boolean resultsCached;

    /** How one kind of record combines with the older ones of its key. Null stands for no record. */
    public interface RecordMerger<T> {
        @Nullable
        T apply(@Nullable T older, AvroValue record);
    }

    public MetadataTable(TableAccess table, MetadataTimeline state, Set<String> partitions) {
        this(table, state.contentKey(), state.definitions(), Optional.of(state), partitions, Map.of(), false);
    }

    private MetadataTable(
            TableAccess table,
            HashCode contentKey,
            Map<String, IndexDefinition> definitions,
            Optional<MetadataTimeline> state,
            Set<String> partitions,
            Map<String, List<FileSlice>> pinnedShards,
            boolean resultsCached) {
        this.pinnedShards = pinnedShards;
        this.resultsCached = resultsCached;
        this.table = table;
        this.contentKey = contentKey;
        this.definitions = definitions;
        this.state = state;
        this.partitions = partitions;
    }

    /**
     * Returns a view for a caller that caches what it decodes. Large reads then do not cache their blocks, which would
     * only push the decoded results out.
     */
    MetadataTable withCachedResults() {
        return new MetadataTable(table, contentKey, definitions, state, partitions, pinnedShards, true);
    }

    /**
     * Some partitions of the metadata table, as the files that they had in one snapshot. Later queries can read that
     * very state until Hudi cleans one of the files, and a read then fails.
     *
     * @param firstFiles for each index that still has a file from its creation, one of those. Hudi gives such files no
     *     time in their names, so an index that is built anew can have the same names
     */
    public record Pinned(
            HashCode contentKey,
            Map<String, IndexDefinition> definitions,
            Map<String, List<FileSlice>> shards,
            List<StoredFile> firstFiles) {
        public MetadataTable open(TableAccess table) {
            return new MetadataTable(table, contentKey, definitions, Optional.empty(), shards.keySet(), shards, false);
        }

        /** Whether none of the indexes has been built anew since. */
        public boolean isIntact(TableStorage storage) {
            return firstFiles.stream()
                    .allMatch(file -> storage.stat(file.path()).equals(Optional.of(file)));
        }
    }

    public Pinned pin(Collection<String> wanted) {
        Map<String, List<FileSlice>> shards = Maps.toMap(wanted, this::shards);
        List<StoredFile> firstFiles = shards.values().stream()
                .flatMap(index -> index.stream()
                        .filter(shard -> shard.base()
                                .filter(base -> base.instant().initial())
                                .isPresent())
                        .limit(1))
                .map(shard -> shard.firstFile().path())
                .map(path -> table.storage().stat(path).orElseThrow(() -> table.missing(path)))
                .toList();
        return new Pinned(contentKey, definitions, shards, firstFiles);
    }

    public TableAccess table() {
        return table;
    }

    /** Returns the metadata table's own timeline, with the commits that the data table lacks hidden. */
    public MetadataTimeline timeline() {
        return state.orElseThrow();
    }

    public HashCode contentKey() {
        return contentKey;
    }

    /** Has the partitions listed again, so that files which were restored without a commit are found. */
    public void forgetListings() {
        partitions.forEach(partition -> new ShardListing(table, state.orElseThrow(), partition).forget());
        new RecordIndex(this).forgetShards();
    }

    /** Returns the names of the indexes that are completely built. */
    public Set<String> partitions() {
        return partitions;
    }

    /** Whether the metadata table has committed the instant, even if the data table has not. */
    public boolean hasCompleted(InstantTime instant) {
        return state.orElseThrow()
                .timeline()
                .unrestricted()
                .committed()
                .completed()
                .contains(instant);
    }

    public Optional<IndexDefinition> definition(String partition) {
        return Optional.ofNullable(definitions.get(partition));
    }

    /** Returns the shards of an index, sorted by file id. */
    public List<FileSlice> shards(String partition) {
        return pinnedShards.containsKey(partition)
                ? pinnedShards.get(partition)
                : new ShardListing(table, state.orElseThrow(), partition)
                        .shards()
                        .slices();
    }

    public boolean isListingCached(String partition) {
        return new ShardListing(table, state.orElseThrow(), partition).cached();
    }

    /** Opens the partition's files, and so fails if one is lost or damaged at its ends. */
    public List<FileSlice> open(String partition) {
        List<FileSlice> shards = shards(partition);
        table.parallel().forEach(shards, shard -> ShardLayer.of(table, shard));
        return shards;
    }

    /** Looks up keys, each in the shard that its hash names. */
    public <T> Map<String, T> lookup(List<FileSlice> shards, Collection<String> keys, RecordMerger<T> merger) {
        return route(shards, keys, SearchMode.EXACT, merger);
    }

    /**
     * Like {@link #lookup}, but can also search by prefix in an index that picks the shard by a hash of that prefix.
     */
    public <T> Map<String, T> route(
            List<FileSlice> shards, Collection<String> keys, SearchMode match, RecordMerger<T> merger) {
        Map<String, T> records = new ConcurrentHashMap<>();
        read(byShard(shards, keys), match, merger, (_, found) -> records.putAll(found));
        return records;
    }

    /**
     * Estimates the bytes that {@link #lookup} would read if nothing were cached. A hash spreads the keys evenly, so
     * one shard stands for all.
     */
    public long lookupBytes(List<FileSlice> shards, Collection<String> keys) {
        List<Share> shares = byShard(shards, keys);
        List<ShardLayer> layers = ShardLayer.of(table, shares.getFirst().shard());
        try (ShardReader reader = new ShardReader(table, layers, SearchMode.EXACT, HFile.Caching.KEEP_BLOCKS)) {
            return reader.storedBytes(shares.getFirst().keys()) * shares.size();
        }
    }

    /** Finds the records whose keys start with any of the prefixes, in every shard. */
    public <T> Map<String, T> scan(List<FileSlice> shards, Collection<String> prefixes, RecordMerger<T> merger) {
        Map<String, T> records = new ConcurrentHashMap<>();
        scan(shards, prefixes, merger, (_, found) -> records.putAll(found));
        return records;
    }

    /** @param found is called with a prefix and its records in one shard, on several threads */
    <T> void scan(
            List<FileSlice> shards,
            Collection<String> prefixes,
            RecordMerger<T> merger,
            BiConsumer<String, Map<String, T>> found) {
        List<Slice> sorted = sorted(prefixes);
        read(Lists.transform(shards, shard -> new Share(shard, sorted)), SearchMode.PREFIX, merger, found);
    }

    /** Streams the newest record of every key of one shard. */
    void forEachRecord(FileSlice shard, BiConsumer<Slice, AvroValue> action) {
        table.parse(shard.firstFile().path(), () -> {
            ShardScan.run(
                    table,
                    ShardLayer.of(table, shard),
                    HFile.Search::cells,
                    (key, records) -> action.accept(key, records.getLast()));
            return shard;
        });
    }

    /** Streams every key of one shard that is not deleted, in byte order, with its records from the oldest on. */
    public void forEachKey(FileSlice shard, BiConsumer<Slice, List<AvroValue>> action) {
        table.parse(shard.firstFile().path(), () -> {
            ShardScan.run(table, ShardLayer.of(table, shard), HFile.Search::allCells, action);
            return shard;
        });
    }

    /** The shard in which a lookup expects a key. */
    public static int shardOf(String key, int shardCount) {
        return Math.abs(key.hashCode() % shardCount);
    }

    private record Share(FileSlice shard, List<Slice> keys) {}

    private List<Share> byShard(List<FileSlice> shards, Collection<String> keys) {
        // Routing depends on the number of shards, so one that is lost must not go unnoticed.
        String lastId = shards.getLast().fileId();
        Matcher number = SHARD_NUMBER.matcher(lastId);
        if (!number.find() || Integer.parseInt(number.group(1)) != shards.size() - 1) {
            throw table.missing(shards.getLast().partition() + "/(a file group before " + lastId + ")");
        }
        return keys.stream().collect(groupingBy(key -> shardOf(key, shards.size()))).entrySet().stream()
                .map(shard -> new Share(shards.get(shard.getKey()), sorted(shard.getValue())))
                .toList();
    }

    private static List<Slice> sorted(Collection<String> keys) {
        return keys.stream().distinct().map(Slices::utf8Slice).sorted().toList();
    }

    private <T> void read(
            List<Share> shares, SearchMode match, RecordMerger<T> merger, BiConsumer<String, Map<String, T>> found) {
        long cacheBytes = table.caches().maxBytes();
        long keys = shares.stream().mapToLong(share -> share.keys().size()).sum();
        table.parallel().forEach(shares, share -> {
            long storedBytes = share.shard().baseBytes() + share.shard().logBytes();
            boolean large = storedBytes * (resultsCached ? 1 : shares.size())
                            > cacheBytes / CACHE_BYTES_PER_BYTE_OF_A_SMALL_FILE
                    && keys > (resultsCached ? MANY_KEYS : Math.max(MANY_KEYS, cacheBytes / 2 / BLOCK_BYTES));
            HFile.Caching caching = large ? HFile.Caching.USE_CACHED_BLOCKS : HFile.Caching.KEEP_BLOCKS;
            try (ShardReader reader = new ShardReader(table, ShardLayer.of(table, share.shard()), match, caching)) {
                reader.read(share.keys(), merger, found);
            }
        });
    }
}
