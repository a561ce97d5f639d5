/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.context;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.fact.Facts;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

/** The table, options and memory account that the steps of reading one slice share. */
public record ReadContext(
        TableAccess table,
        TableDefinition definition,
        ReadOptions options,
        AggregatedMemoryContext memory,
        PayloadClasses payloads) {

    /**
     * Returns a cache for the results of merge work, or one that keeps nothing if the session turns that caching off.
     */
    public <K, V> WeighedCache<K, V> mergeCache(CacheType<K, V> type) {
        return (options.mergeCache() ? table.caches() : new SharedCache(0)).of(type);
    }

    /** Like {@link #mergeCache}, for results that also outlive the process. */
    public <K extends Record, V> Facts<K, V> mergeFacts(FactType<K, V> type) {
        return (options.mergeCache() ? table : table.withCaches(new SharedCache(0))).facts(type);
    }

    public Reservation reserve(Class<?> holder) {
        return new Reservation(memory.newLocalMemoryContext(holder.getSimpleName()));
    }

    /** Creates a context for reads that Trino gives no memory account, such as those on the coordinator. */
    public static ReadContext unaccounted(Snapshot snapshot, ReadOptions options, PayloadClasses payloads) {
        return new ReadContext(
                snapshot.table(), snapshot.definition(), options, newSimpleAggregatedMemoryContext(), payloads);
    }

    public TrinoException unsupported(String feature) {
        return TableProperties.unsupported(table.location(), feature);
    }

    /**
     * Returns a context with a memory account of its own, for use on another thread. The caller must close that
     * account.
     */
    public ReadContext fork() {
        return new ReadContext(table, definition, options, memory.newAggregatedMemoryContext(), payloads);
    }
}
