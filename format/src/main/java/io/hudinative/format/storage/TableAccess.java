/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.hudinative.adapter.Decryption;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.fact.FactShelf;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.fact.Facts;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Bundles what one query needs to read one table: the table's storage with the user's credentials, the node's caches
 * and threads, and the query's metrics.
 *
 * @param shelf where the table's facts outlive the process
 * @param maxFooterSize the size above which a Parquet footer is refused
 */
public record TableAccess(
        TableStorage storage,
        SharedCache caches,
        FactShelf shelf,
        Parallel parallel,
        Counters counters,
        DataSize maxFooterSize,
        Decryption decryption) {
    /** Creates an access that stores no facts, and has no keys for encrypted Parquet files. */
    public TableAccess(
            TableStorage storage, SharedCache caches, Parallel parallel, Counters counters, DataSize maxFooterSize) {
        this(storage, caches, FactShelf.NONE, parallel, counters, maxFooterSize, Decryption.NONE);
    }

    public Location location() {
        return storage.location();
    }

    public TrinoException missing(String path) {
        return StorageErrors.missing(location(), path, null);
    }

    public TrinoException damaged(String path, String reason) {
        return StorageErrors.damaged(location(), path, new MalformedException(reason));
    }

    public <K, V> WeighedCache<K, V> cache(CacheType<K, V> type) {
        return caches.of(type);
    }

    public <K extends Record, V> Facts<K, V> facts(FactType<K, V> type) {
        return new Facts<>(type, cache(type.cache()), shelf);
    }

    public FileIdentity identify(StoredFile file) {
        return new FileIdentity(storage.cacheScope(), file);
    }

    public TableAccess withStorage(TableStorage other) {
        return new TableAccess(other, caches, shelf, parallel, counters, maxFooterSize, decryption);
    }

    /** Returns an access that shares nothing with other queries, neither in memory nor on disk. */
    public TableAccess withCaches(SharedCache other) {
        return new TableAccess(storage, other, FactShelf.NONE, parallel, counters, maxFooterSize, decryption);
    }

    public TableAccess withShelf(FactShelf other) {
        return new TableAccess(storage, caches, other, parallel, counters, maxFooterSize, decryption);
    }

    public TableAccess onOneThread() {
        return new TableAccess(storage, caches, shelf, Parallel.SERIAL, counters, maxFooterSize, decryption);
    }

    public TableAccess countedBy(Counters other) {
        return new TableAccess(storage.countedBy(other), caches, shelf, parallel, other, maxFooterSize, decryption);
    }

    public <T> T parse(StoredFile file, int maxBytes, Function<Slice, T> parser) {
        return parse(file.path(), () -> parser.apply(storage.readFully(file, maxBytes)));
    }

    /** Runs a parser over a file, and turns what it rejects into an error that names the file. */
    public <T> T parse(String path, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (MalformedException e) {
            throw StorageErrors.damaged(storage.location(), path, e);
        }
    }
}
