/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

import static com.google.common.base.Preconditions.checkArgument;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The one byte budget on which all of a node's caches draw. Entries of every cache compete for it. */
public final class SharedCache {
    private final AsyncCache<WeighedCache.Key, WeighedCache.Entry> entries;
    private final Map<String, WeighedCache<?, ?>> caches = new ConcurrentHashMap<>();
    private final long maxBytes;
    private final Consumer<WeighedCache<?, ?>> firstUse;

    public SharedCache(long maxBytes) {
        this(maxBytes, _ -> {});
    }

    /** @param firstUse is told of each cache once */
    public SharedCache(long maxBytes, Consumer<WeighedCache<?, ?>> firstUse) {
        this.maxBytes = maxBytes;
        this.firstUse = firstUse;
        // Evicting on the caller's thread keeps the bound tight.
        this.entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .<WeighedCache.Key, WeighedCache.Entry>weigher((_, entry) -> Ints.saturatedCast(entry.bytes()))
                .removalListener((key, entry, _) -> key.cache().removed(entry))
                .buildAsync();
    }

    // The check of the type makes the cast safe.
    @SuppressWarnings("unchecked")
    public <K, V> WeighedCache<K, V> of(CacheType<K, V> type) {
        // Every cache access comes here, and computeIfAbsent may lock even when the key is present.
        WeighedCache<?, ?> cache = caches.get(type.name());
        if (cache == null) {
            cache = caches.computeIfAbsent(type.name(), _ -> {
                WeighedCache<K, V> created = new WeighedCache<>(type, entries);
                firstUse.accept(created);
                return created;
            });
        }
        checkArgument(cache.type().equals(type), "two caches are named %s", type.name());
        return (WeighedCache<K, V>) cache;
    }

    public void clear() {
        entries.synchronous().invalidateAll();
    }

    public long hits() {
        return caches.values().stream().mapToLong(WeighedCache::getHits).sum();
    }

    public long misses() {
        return caches.values().stream().mapToLong(WeighedCache::getMisses).sum();
    }

    public long maxBytes() {
        return maxBytes;
    }

    public long usedBytes() {
        entries.synchronous().cleanUp();
        return caches.values().stream().mapToLong(WeighedCache::getBytes).sum();
    }
}
