/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

import static com.google.common.base.Preconditions.checkArgument;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Holds the entries of all of a node's caches under one size limit. The entries compete for the space, so an operator
 * sets one size instead of one for each cache.
 */
public final class SharedCache {
    private final AsyncCache<WeighedCache.Key, WeighedCache.Entry> entries;
    private final Map<String, WeighedCache<?, ?>> caches = new ConcurrentHashMap<>();
    private final long maxBytes;
    private final Consumer<WeighedCache<?, ?>> firstUse;

    public SharedCache(long maxBytes) {
        this(maxBytes, _ -> {});
    }

    /** @param firstUse is called once for each cache when it is first used, so that the cache can be exported to JMX */
    public SharedCache(long maxBytes, Consumer<WeighedCache<?, ?>> firstUse) {
        this.maxBytes = maxBytes;
        this.firstUse = firstUse;
        // Eviction runs on the calling thread, so that the cache does not outgrow its limit while a background task
        // waits.
        this.entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .<WeighedCache.Key, WeighedCache.Entry>weigher((_, entry) -> Ints.saturatedCast(entry.bytes()))
                .removalListener((key, entry, _) -> key.cache().removed(entry))
                .buildAsync();
    }

    // The cast is safe because the cache's type is compared with the requested one first.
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
