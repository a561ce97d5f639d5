/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.encoding.BloomFilter;
import jakarta.annotation.Nullable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A bloom filter per file, kept in the metadata table: of its record keys, or of an expression's values. */
public record BloomFilterIndex(MetadataTable metadata, String partition) {
    private static final CacheType<Key, BloomFilter> FILTERS =
            new CacheType<>("bloomFilters", (_, filter) -> 500 + filter.retainedBytes());
    public static final String PARTITION = "bloom_filters";

    /** @param fileName the file's name as the metadata table spells it */
    public record IndexedFile(String partition, String fileName) {}

    private record Key(String scope, Optional<IndexDefinition> index, IndexedFile file) {}

    /** Returns the filter of each file. Files for which the index has no filter are left out. */
    public Map<IndexedFile, BloomFilter> filters(List<IndexedFile> files) {
        WeighedCache<Key, BloomFilter> cache = metadata.table().cache(FILTERS);
        Map<IndexedFile, BloomFilter> filters = new HashMap<>();
        Map<String, IndexedFile> missing = new HashMap<>();
        for (IndexedFile file : files) {
            Optional<BloomFilter> cached = cache.getIfPresent(key(file));
            cached.ifPresent(filter -> filters.put(file, filter));
            if (cached.isEmpty()) {
                missing.put(MetadataKeys.partition(file.partition()) + MetadataKeys.file(file.fileName()), file);
            }
        }
        if (!missing.isEmpty()) {
            Map<String, BloomFilter> found =
                    metadata.lookup(metadata.shards(partition), missing.keySet(), (_, record) -> decode(record));
            found.forEach((key, filter) -> {
                filters.put(missing.get(key), filter);
                cache.put(key(missing.get(key)), filter);
            });
        }
        return filters;
    }

    private Key key(IndexedFile file) {
        return new Key(metadata.table().storage().cacheScope(), metadata.definition(partition), file);
    }

    @Nullable
    private static BloomFilter decode(AvroValue record) {
        AvroValue filter = record.field("BloomFilterMetadata");

        if (filter.isNull() || filter.field("isDeleted").isTrue()) {
            return null;
        }
        return BloomFilter.decode(
                filter.field("bloomFilter").asSlice(), filter.field("type").asString());
    }
}
