/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.context;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

/** What the parts of one slice's read share. It is for one thread at a time. */
public record ReadContext(
        TableAccess table,
        TableDefinition definition,
        ReadOptions options,
        AggregatedMemoryContext memory,
        PayloadClasses payloads) {

    /** For the results of merge work, which other queries share if the session allows it. */
    public <K, V> WeighedCache<K, V> mergeCache(CacheType<K, V> type) {
        return (options.mergeCache() ? table.caches() : new SharedCache(0)).of(type);
    }

    public Reservation reserve(Class<?> holder) {
        return new Reservation(memory.newLocalMemoryContext(holder.getSimpleName()));
    }

    /** Where the engine gives no memory account. */
    public static ReadContext unaccounted(Snapshot snapshot, ReadOptions options, PayloadClasses payloads) {
        return new ReadContext(
                snapshot.table(), snapshot.definition(), options, newSimpleAggregatedMemoryContext(), payloads);
    }

    public TrinoException unsupported(String feature) {
        return TableProperties.unsupported(table.location(), feature);
    }

    /** For another thread. Its account has to be closed. */
    public ReadContext fork() {
        return new ReadContext(table, definition, options, memory.newAggregatedMemoryContext(), payloads);
    }
}
