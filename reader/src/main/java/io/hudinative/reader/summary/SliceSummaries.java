/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.SummaryQuery;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * A worker's cache of summaries. A summary is the small result of an aggregation or a ranking on one file slice. It is
 * valid for as long as the slice has the same files, so after a commit a query reads only the slices that changed.
 */
public final class SliceSummaries {
    // The metric stands beside plan.slicesFromStatistics, as both count slices that were not read.
    private static final String SLICES_FROM_SUMMARIES = "plan.slicesFromSummaries";

    // Each query brings its own copy of the definition, which is large and slow to compare. The keys share one copy.
    private static final Interner<TableDefinition> DEFINITIONS = Interners.newWeakInterner();
    private static final CacheType<Key, Page> SUMMARIES =
            new CacheType<>("sliceSummaries", (_, summary) -> 500 + summary.getRetainedSizeInBytes());

    private final TableAccess access;
    private final WeighedCache<Key, Page> cache;
    private final TableDefinition table;

    /**
     * All that a summary depends on, apart from the slice and the table.
     *
     * @param filter selects the rows that the summary covers
     * @param constants lists the sort keys whose value comes from the partition's path, and not from the files
     */
    record Subject(SummaryQuery query, TupleDomain<ColumnReference> filter, List<ColumnReference> constants) {
        static Subject of(Aggregation stored, TupleDomain<ColumnReference> remainder) {
            return new Subject(stored, remainder, List.of());
        }

        static Subject of(Ranking ranking, TupleDomain<ColumnReference> remainder, Folder folder) {
            return new Subject(
                    ranking,
                    remainder,
                    ranking.columns().stream()
                            .filter(folder.values()::containsKey)
                            .toList());
        }
    }

    private record Key(String scope, Subject subject, HashCode slice, TableDefinition table) {
        @Override
        public int hashCode() {
            return Objects.hash(scope, subject, slice);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key that
                    && scope.equals(that.scope)
                    && subject.equals(that.subject)
                    && slice.equals(that.slice)
                    && Objects.equals(table, that.table);
        }
    }

    /** @param shared whether queries share their summaries, as {@code merge_cache_enabled} says */
    public SliceSummaries(TableAccess access, TableDefinition table, boolean shared) {
        this.access = access;
        this.cache = (shared ? access.caches() : new SharedCache(0)).of(SUMMARIES);
        this.table = DEFINITIONS.intern(table);
    }

    Page load(Subject subject, FileSlice slice, Supplier<Page> reader) {
        Key key = new Key(access.storage().cacheScope(), subject, slice.contentKey(), table);
        if (cache.contains(key)) {
            access.counters().add(SLICES_FROM_SUMMARIES, 1);
        }
        return cache.get(key, reader);
    }
}
