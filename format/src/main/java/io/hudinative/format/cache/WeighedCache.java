/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.AsyncCache;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.weakref.jmx.Managed;

/**
 * One named cache within the {@link SharedCache}. It loads each value once, however many threads ask for it, and never
 * caches a failure.
 */
public final class WeighedCache<K, V> {
    private static final int ENTRY_OVERHEAD_BYTES = 300;

    private final CacheType<K, V> type;
    private final AsyncCache<Key, Entry> entries;
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder bytes = new LongAdder();

    // Entries of all caches lie in one map so that they are evicted in one order. The key therefore names its cache.
    record Key(WeighedCache<?, ?> cache, Object key) {}

    record Entry(Object value, long bytes) {}

    WeighedCache(CacheType<K, V> type, AsyncCache<Key, Entry> entries) {
        this.type = type;
        this.entries = entries;
    }

    /**
     * Returns the cached value, or loads it. The loader runs on the calling thread and outside any lock, so it may use
     * the caches itself.
     */
    public V get(K key, Supplier<V> loader) {
        Key shared = new Key(this, key);
        while (true) {
            CompletableFuture<Entry> entry = entries.getIfPresent(shared);
            if (entry == null) {
                CompletableFuture<Entry> mine = new CompletableFuture<>();
                entry = entries.asMap().putIfAbsent(shared, mine);
                if (entry == null) {
                    return load(key, mine, loader);
                }
            }
            Entry loaded = getFutureValue(entry);
            if (loaded != null) {
                hits.increment();
                return value(loaded);
            }
            // Another query's load failed, perhaps only because that query was cancelled, so this thread tries again.
            entries.asMap().remove(shared, entry);
        }
    }

    private V load(K key, CompletableFuture<Entry> future, Supplier<V> loader) {
        misses.increment();
        Entry entry = null;
        try {
            entry = entry(key, loader.get());
            return value(entry);
        } finally {
            // Caffeine drops an entry that completes with null.
            future.complete(entry);
        }
    }

    public Optional<V> getIfPresent(K key) {
        CompletableFuture<Entry> future = entries.getIfPresent(new Key(this, key));
        Entry entry = future == null ? null : future.getNow(null);
        (entry == null ? misses : hits).increment();
        return Optional.ofNullable(entry).map(this::value);
    }

    /** Returns whether the key is cached or being loaded, without counting a hit or a miss. */
    public boolean contains(K key) {
        return entries.asMap().containsKey(new Key(this, key));
    }

    public void put(K key, V value) {
        entries.put(new Key(this, key), CompletableFuture.completedFuture(entry(key, value)));
    }

    public void invalidate(K key) {
        entries.synchronous().invalidate(new Key(this, key));
    }

    private Entry entry(K key, V value) {
        Entry entry = new Entry(
                requireNonNull(value, "value is null"),
                ENTRY_OVERHEAD_BYTES + type.weigher().applyAsLong(key, value));
        bytes.add(entry.bytes());
        return entry;
    }

    void removed(Entry entry) {
        bytes.add(-entry.bytes());
    }

    // The cast is safe because only this cache stores entries under keys that name it.
    @SuppressWarnings("unchecked")
    private V value(Entry entry) {
        return (V) entry.value();
    }

    public CacheType<K, V> type() {
        return type;
    }

    @Managed
    public long getHits() {
        return hits.sum();
    }

    @Managed
    public long getMisses() {
        return misses.sum();
    }

    @Managed
    public double getHitRate() {
        return (double) getHits() / (getHits() + getMisses());
    }

    @Managed
    public long getBytes() {
        return bytes.sum();
    }
}
