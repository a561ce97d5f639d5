/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Small results that were read from single slices. They stay cached for as long as a slice has the same files. */
public final class SliceSummaries {
    private static final AtomicLong NEXT_ID = new AtomicLong();
    // A definition is slow to compare, so each question is numbered once.
    private static final CacheType<Question, Long> QUESTIONS = new CacheType<>(
            "summaryQuestions",
            (question, _) -> 2000 + 500L * question.table().schema().fields().size());
    private static final CacheType<Key, Page> SUMMARIES = new CacheType<>(
            "sliceSummaries", (key, summary) -> key.slice().retainedBytes() + summary.getRetainedSizeInBytes());

    private final SharedCache caches;
    private final String scope;
    private final TableDefinition table;
    private final Map<Subject, Long> ids = new ConcurrentHashMap<>();

    /**
     * @param summary an {@link Aggregation}, or a {@link Ranking} for the sort keys of the first rows
     * @param filter of the rows that count
     * @param constants the summary's columns that the folder gives
     */
    public record Subject(Record summary, TupleDomain<ColumnReference> filter, List<ColumnReference> constants) {
        public static Subject of(Aggregation stored, TupleDomain<ColumnReference> remainder) {
            return new Subject(stored, remainder, List.of());
        }

        public static Subject of(Ranking ranking, TupleDomain<ColumnReference> remainder, Folder folder) {
            return new Subject(
                    ranking,
                    remainder,
                    ranking.columns().stream()
                            .filter(folder.values()::containsKey)
                            .toList());
        }
    }

    private record Question(String scope, TableDefinition table, Subject subject) {}

    private record Key(long question, FileSlice slice) {}

    /** @param shared whether queries share them */
    public SliceSummaries(TableAccess access, TableDefinition table, boolean shared) {
        this.caches = shared ? access.caches() : new SharedCache(0);
        this.scope = access.storage().cacheScope();
        this.table = table;
    }

    /** Empty unless this node has read it before. */
    public Optional<Page> cached(Subject subject, FileSlice slice) {
        return caches.of(SUMMARIES).getIfPresent(key(subject, slice));
    }

    public Page load(Subject subject, FileSlice slice, Supplier<Page> reader) {
        return caches.of(SUMMARIES).get(key(subject, slice), reader);
    }

    private Key key(Subject subject, FileSlice slice) {
        long id = ids.computeIfAbsent(
                subject, _ -> caches.of(QUESTIONS).get(new Question(scope, table, subject), NEXT_ID::incrementAndGet));
        return new Key(id, slice);
    }

    /** For results that are made of summaries. */
    public SharedCache caches() {
        return caches;
    }
}
