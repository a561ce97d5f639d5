/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.metadata.summary.SummaryQuery;
import io.hudinative.split.fact.BackgroundChecks;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The summaries that the coordinator knows. A slice that has one need not be sent to a worker at all, which matters
 * once there are many. The coordinator gets summaries from a shared fact store, or works them out in the background.
 */
public final class PlanningSummaries {
    /** For extremes and rankings, only this many of the most promising slices are looked up or summarized at a time. */
    static final int PROMISING_SLICES = 32;

    private final Snapshot snapshot;
    private final TupleDomain<ColumnReference> filter;
    private final boolean shared;
    private final SliceSummaries summaries;

    /** @param shared whether queries share their summaries, as {@code merge_cache_enabled} says */
    public PlanningSummaries(Snapshot snapshot, TupleDomain<ColumnReference> filter, boolean shared) {
        this.snapshot = snapshot;
        this.filter = filter;
        this.shared = shared;
        this.summaries = new SliceSummaries(snapshot.table(), snapshot.definition(), shared);
    }

    /** @param stored is what {@link Aggregation#perSlice} gives for the slice's folder */
    Optional<Page> known(Aggregation stored, Folder folder, FileSlice slice) {
        return summaries.known(SliceSummaries.Subject.of(stored, folder.remainderOf(filter)), slice);
    }

    Optional<Page> known(Ranking ranking, Folder folder, FileSlice slice) {
        return summaries.known(SliceSummaries.Subject.of(ranking, folder.remainderOf(filter), folder), slice);
    }

    /** Asks for the slices' summaries to be worked out. That happens if a second query asks the same question. */
    void request(BackgroundChecks checks, SummaryQuery query, List<BoundedSlice> slices) {
        if (!shared || snapshot.past() || slices.isEmpty()) {
            return;
        }
        checks.request("summaries " + query, (_, facts, maxBytes) -> {
            SliceSummaries later = new SliceSummaries(facts.table(), facts.definition(), true);
            List<Runnable> steps = new ArrayList<>();
            long bytes = 0;
            for (BoundedSlice slice : slices) {
                Folder folder = Folder.of(slice.constants());
                bytes += slice.slice().baseBytes() + slice.slice().logBytes();
                if (bytes <= maxBytes && folder.remainderOf(filter).isAll()) {
                    switch (query) {
                        case Aggregation aggregation ->
                            steps.add(() ->
                                    later.workOut(facts.rows(), aggregation.perSlice(folder.columns()), slice.slice()));
                        case Ranking ranking
                        when Collections.disjoint(ranking.outputs(), folder.columns()) ->
                            steps.add(() -> later.workOut(facts.rows(), ranking, slice.slice()));
                        // The files may hold other values than the folder gives, and only a worker's scan puts the
                        // folder's in their place.
                        case Ranking _ -> {}
                    }
                }
            }
            return steps;
        });
    }
}
