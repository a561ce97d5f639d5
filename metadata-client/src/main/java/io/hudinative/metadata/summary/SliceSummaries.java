/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import com.google.common.base.Suppliers;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.fact.FactJson;
import io.hudinative.format.fact.FactShelf;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.fact.Facts;
import io.hudinative.format.fact.PageCodec;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.DataFiles;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The summaries that a node knows. A summary is the small result of an aggregation or a ranking on one file slice. It
 * is valid for as long as the slice has the same files, so after a commit a query reads only the slices that changed.
 */
public final class SliceSummaries {
    public static final String SLICES_FROM_SUMMARIES = "slicesFromSummaries";

    private static final FactType<Key, Page> SUMMARIES = new FactType<>(
            new CacheType<>("sliceSummaries", (_, summary) -> 500 + summary.getRetainedSizeInBytes()),
            1,
            new PageCodec<>(key -> key.subject().query().outputs()));

    private static final int MAX_SUMMARY_BYTES = 256 << 10;
    // While they are being ranked, rows take several times as much as in the summary.
    private static final int MAX_RANKED_BYTES = 8 * MAX_SUMMARY_BYTES;

    private final TableAccess access;
    private final Supplier<HashCode> definition;

    /**
     * All that a summary depends on, apart from the slice and the table.
     *
     * @param filter selects the rows that the summary covers
     * @param constants lists the sort keys whose value comes from the partition's path, and not from the files
     */
    public record Subject(SummaryQuery query, TupleDomain<ColumnReference> filter, List<ColumnReference> constants) {
        public static Subject of(Aggregation stored, TupleDomain<ColumnReference> remainder) {
            return new Subject(stored, remainder, List.of());
        }

        public static Subject of(Ranking ranking, TupleDomain<ColumnReference> remainder, Folder folder) {
            return new Subject(
                    ranking,
                    remainder,
                    ranking.outputs().stream()
                            .filter(folder.values()::containsKey)
                            .toList());
        }
    }

    private record Key(String scope, HashCode definition, Subject subject, HashCode slice) {}

    /** @param shared whether queries share their summaries, as {@code merge_cache_enabled} says */
    public SliceSummaries(TableAccess access, TableDefinition table, boolean shared) {
        this.access = shared ? table.forMergedFacts(access) : access.withCaches(new SharedCache(0));
        this.definition = Suppliers.memoize(() -> FactJson.fingerprint(table));
    }

    public Optional<Page> known(Subject subject, FileSlice slice) {
        return facts(subject).getIfPresent(key(subject, slice));
    }

    public Page load(Subject subject, FileSlice slice, Supplier<Page> reader) {
        return facts(subject).get(key(subject, slice), reader);
    }

    /** Summarizes all rows of a slice for later queries, unless that summary is known. */
    public void workOut(DataFiles files, Aggregation stored, FileSlice slice) {
        load(Subject.of(stored, TupleDomain.all()), slice, () -> {
            Totals totals = new Totals(stored);
            files.visitMerged(slice, stored.inputs(), totals::addRows);
            return totals.result();
        });
    }

    /**
     * Finds the sort keys of a slice's best rows for later queries, unless they are known or too large.
     *
     * @param ranking sorts by no column whose value the slice's folder gives
     */
    public void workOut(DataFiles files, Ranking ranking, FileSlice slice) {
        Subject subject = new Subject(ranking, TupleDomain.all(), List.of());
        if (known(subject, slice).isEmpty()) {
            FirstRows best = new FirstRows(ranking);
            files.visitMerged(slice, ranking.outputs(), keys -> {
                if (best.retainedBytes() <= MAX_RANKED_BYTES) {
                    best.add(keys, 0);
                }
            });
            if (best.retainedBytes() <= MAX_RANKED_BYTES) {
                putIfSmall(subject, slice, best.sorted());
            }
        }
    }

    /** Keeps the sort keys of a ranking, unless they are so large that they would crowd other facts out. */
    public void putIfSmall(Subject subject, FileSlice slice, Page keys) {
        if (keys.getRetainedSizeInBytes() <= MAX_SUMMARY_BYTES) {
            facts(subject).put(key(subject, slice), keys);
        }
    }

    /** A filter cannot be written as JSON without the engine. It is rare, as the folder nearly always settles it. */
    private Facts<Key, Page> facts(Subject subject) {
        return (subject.filter().isAll() ? access : access.withShelf(FactShelf.NONE)).facts(SUMMARIES);
    }

    private Key key(Subject subject, FileSlice slice) {
        return new Key(access.storage().cacheScope(), definition.get(), subject, slice.contentKey());
    }
}
