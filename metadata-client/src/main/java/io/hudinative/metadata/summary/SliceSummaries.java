/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import com.google.common.hash.HashCode;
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
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Small results that were read from single slices. They stay cached for as long as a slice has the same files. */
public final class SliceSummaries {
    // A definition is slow to compare. Queries share one instance of each question, so most comparisons are by
    // identity.
    private static final CacheType<Question, Question> QUESTIONS = new CacheType<>(
            "summaryQuestions",
            (question, _) -> 2000 + 500L * question.table().schema().fields().size());
    private static final CacheType<Key, Page> SUMMARIES =
            new CacheType<>("sliceSummaries", (_, summary) -> summary.getRetainedSizeInBytes());

    private final SharedCache caches;
    private final String scope;
    private final TableDefinition table;
    private final Map<Subject, Question> questions = new ConcurrentHashMap<>();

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

    private record Key(Question question, HashCode slice) {
        @Override
        public int hashCode() {
            return slice.hashCode() + question.subject().hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key that && slice.equals(that.slice) && Objects.equals(question, that.question);
        }
    }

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
        Question shared = questions.computeIfAbsent(subject, _ -> {
            Question question = new Question(scope, table, subject);
            return caches.of(QUESTIONS).get(question, () -> question);
        });
        return new Key(shared, slice.contentKey());
    }

    /** For results that are made of summaries. */
    public SharedCache caches() {
        return caches;
    }
}
