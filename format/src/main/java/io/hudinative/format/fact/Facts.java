/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.DynamicSliceOutput;
import io.hudinative.format.cache.WeighedCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One kind of a table's facts, in memory and on disk. A fact that is in neither place, or that cannot be read, is
 * worked out again, so the store can cost time but never changes a result.
 */
public record Facts<K extends Record, V>(FactType<K, V> type, WeighedCache<K, V> memory, FactShelf shelf) {
    /** Returns the fact, and works it out if it is not known. */
    public V get(K key, Supplier<V> workOut) {
        return memory.get(
                key,
                () -> stored(key).orElseGet(() -> {
                    V value = workOut.get();
                    store(key, value);
                    return value;
                }));
    }

    public Optional<V> getIfPresent(K key) {
        return memory.getIfPresent(key).or(() -> {
            Optional<V> stored = stored(key);
            stored.ifPresent(value -> memory.put(key, value));
            return stored;
        });
    }

    /** Lets the caller read just the parts that it needs of a large stored fact. */
    public <T> Optional<T> readStored(K key, FactBytes.Reader<T> reader) {
        return shelf.read(() -> type.name(key), reader);
    }

    /** Records a fact, in place of any earlier one with this key. */
    public void put(K key, V value) {
        memory.put(key, value);
        store(key, value);
    }

    public void invalidate(K key) {
        memory.invalidate(key);
        if (shelf.takesFacts()) {
            shelf.put(type.name(key), EMPTY_SLICE);
        }
    }

    private Optional<V> stored(K key) {
        return readStored(
                key, fact -> type.codec().read(key, fact.read(0, fact.length()).getInput()));
    }

    private void store(K key, V value) {
        if (!shelf.takesFacts()) {
            return;
        }
        try (DynamicSliceOutput out = new DynamicSliceOutput(64)) {
            type.codec().write(key, value, out);
            shelf.put(type.name(key), out.slice());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
