/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import static io.airlift.slice.Slices.utf8Slice;

import io.airlift.slice.Slice;
import io.hudinative.metadata.cache.CacheType;
import io.hudinative.metadata.cache.Retained;
import io.hudinative.metadata.encoding.BloomFilter;
import io.hudinative.metadata.index.KeyDoubt;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.storage.FileIdentity;
import io.hudinative.metadata.storage.TableAccess;
import io.hudinative.metadata.time.InstantTime;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.parquet.BaseFileReader;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells, without reading rows, which of some keys a slice may hold: by its base file's bloom filter and its logs' keys. */
public final class SliceKeys {
    private static final CacheType<Key, Filter> FILTERS =
            new CacheType<>("sliceKeyFilters", (key, filter) -> key.slice().retainedBytes() + filter.retainedBytes());
    private static final CacheType<FileIdentity, Optional<BloomFilter>> BLOOM_FILTERS = new CacheType<>(
            "footerBloomFilters",
            (file, filter) -> file.retainedBytes()
                    + filter.map(BloomFilter::retainedBytes).orElse(0L));

    private SliceKeys() {}

    /** @param logs the keys of data blocks */
    private record Filter(Optional<BloomFilter> bloomFilter, boolean baseUnknown, List<KeyRowMap> logs)
            implements Retained {
        @Override
        public long retainedBytes() {
            return bloomFilter.map(BloomFilter::retainedBytes).orElse(0L)
                    + logs.stream().mapToLong(KeyRowMap::retainedBytes).sum();
        }

        boolean mayHold(Slice key) {
            return baseUnknown
                    || bloomFilter.filter(filter -> filter.mayContain(key)).isPresent()
                    || logs.stream()
                            .anyMatch(log -> !log.candidates(List.of(key)).isEmpty());
        }
    }

    private record Key(String scope, FileSlice slice, KeyDoubt doubt) {}

    /** The test that earlier queries left in the cache. */
    public static Optional<Predicate<Slice>> cached(TableAccess table, FileSlice slice, KeyDoubt doubt) {
        return table.cache(FILTERS)
                .getIfPresent(new Key(table.storage().cacheScope(), slice, doubt))
                .map(filter -> filter::mayHold);
    }

    /** Those of the keys that the slice may hold. */
    public static List<String> narrow(ReadContext context, FileSlice slice, List<String> keys, KeyDoubt doubt) {
        if (keys.isEmpty()) {
            return keys;
        }
        Filter filter = context.table()
                .cache(FILTERS)
                .get(
                        new Key(context.table().storage().cacheScope(), slice, doubt),
                        () -> doubt == KeyDoubt.ANYWHERE ? readAll(context, slice) : readNewInLogs(context, slice));
        return keys.stream().filter(key -> filter.mayHold(utf8Slice(key))).toList();
    }

    private static Filter readAll(ReadContext context, FileSlice slice) {
        Optional<BloomFilter> bloomFilter = slice.base().flatMap(_ -> {
            try (BaseFileReader base = new BaseFileReader(context, slice, 0)) {
                return context.table().cache(BLOOM_FILTERS).get(base.identity(), base::readBloomFilter);
            }
        });
        return new Filter(
                bloomFilter,
                slice.base().isPresent() && bloomFilter.isEmpty(),
                logKeys(context, slice, SliceLogs.Access.ALL_RECORDS, _ -> true));
    }

    /** A block that gives each record its row in the base file brings no new key, which its header shows. */
    private static Filter readNewInLogs(ReadContext context, FileSlice slice) {
        InstantTime base = slice.base().orElseThrow().instant();
        Predicate<LogSource> mayBeNew = block -> block.positions(base, Integer.MAX_VALUE).length < block.count();
        return new Filter(Optional.empty(), false, logKeys(context, slice, SliceLogs.Access.FEW_RECORDS, mayBeNew));
    }

    private static List<KeyRowMap> logKeys(
            ReadContext context, FileSlice slice, SliceLogs.Access access, Predicate<LogSource> wanted) {
        try (SliceLogs logs = SliceLogs.open(context, slice, access)) {
            return logs.blocks().stream()
                    .filter(block -> !block.deletes() && wanted.test(block))
                    .map(block -> KeyRowMaps.ofLog(context, block))
                    .toList();
        }
    }
}
