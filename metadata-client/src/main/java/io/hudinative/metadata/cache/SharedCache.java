/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.cache;

import static io.hudinative.metadata.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Weigher;
import com.google.common.primitives.Ints;
import io.trino.spi.TrinoException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** A byte-bounded cache that loads each value once, however many threads ask, and never keeps a failure. */
public final class SharedCache {
    private static final int ENTRY_OVERHEAD_BYTES = 400;

    private final AsyncCache<CacheKey<?>, Retained> entries;
    private final long maxBytes;
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();

    public SharedCache(long maxBytes) {
        this.maxBytes = maxBytes;
        Weigher<CacheKey<?>, Retained> weigher =
                (_, value) -> Ints.saturatedCast(value.retainedBytes() + ENTRY_OVERHEAD_BYTES);
        // Evicting on the caller's thread keeps the bound tight.
        this.entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .weigher(weigher)
                .buildAsync();
    }

    /** The loader runs on the calling thread, outside any lock, so it may use the cache itself. */
    public <V extends Retained> V get(CacheKey<V> key, Supplier<V> loader) {
        while (true) {
            CompletableFuture<Retained> entry = entries.getIfPresent(key);
            if (entry == null) {
                CompletableFuture<Retained> mine = new CompletableFuture<>();
                entry = entries.asMap().putIfAbsent(key, mine);
                if (entry == null) {
                    return load(mine, loader);
                }
            }
            Retained value = await(entry);
            if (value != null) {
                hits.increment();
                return cast(value);
            }
            // Another query's load failed, perhaps only because that query was cancelled.
            entries.asMap().remove(key, entry);
        }
    }

    /** A query that is cancelled must not wait for another's load. */
    private static Retained await(CompletableFuture<Retained> entry) {
        try {
            return entry.isDone() ? entry.join() : entry.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(HUDI_FILESYSTEM_ERROR, "Interrupted while another query loads the same data", e);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private <V extends Retained> V load(CompletableFuture<Retained> entry, Supplier<V> loader) {
        misses.increment();
        V value = null;
        try {
            value = requireNonNull(loader.get(), "loader returned null");
            return value;
        } finally {
            // Caffeine drops an entry that completes with null.
            entry.complete(value);
        }
    }

    public <V extends Retained> Optional<V> getIfPresent(CacheKey<V> key) {
        CompletableFuture<Retained> entry = entries.getIfPresent(key);
        Retained value = entry == null ? null : entry.getNow(null);
        (value == null ? misses : hits).increment();
        return value == null ? Optional.empty() : Optional.of(cast(value));
    }

    public <V extends Retained> void put(CacheKey<V> key, V value) {
        entries.put(key, CompletableFuture.completedFuture(value));
    }

    public void invalidate(CacheKey<?> key) {
        entries.synchronous().invalidate(key);
    }

    public void clear() {
        entries.synchronous().invalidateAll();
    }

    public long hits() {
        return hits.sum();
    }

    public long misses() {
        return misses.sum();
    }

    public long maxBytes() {
        return maxBytes;
    }

    public long usedBytes() {
        entries.synchronous().cleanUp();
        return entries.synchronous()
                .policy()
                .eviction()
                .orElseThrow()
                .weightedSize()
                .orElseThrow();
    }

    // A key's type parameter is its value's type.
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <V extends Retained> V cast(Retained value) {
        return (V) value;
    }
}
