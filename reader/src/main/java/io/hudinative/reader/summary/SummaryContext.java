/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.hudinative.format.Parallel;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/**
 * What the reading of one split of an aggregation or a ranking works with.
 *
 * @param filter the filter that the source enforces, which is part of each summary's key
 * @param threads those on which slices are merged and decoded
 */
public record SummaryContext(
        ReadContext read,
        SliceSource source,
        TupleDomain<ColumnReference> filter,
        SliceSummaries summaries,
        Parallel threads) {
    public static final String SLICES_SUMMARIZED = "slicesSummarized";

    /**
     * The time for which a split keeps its thread. It then returns an empty page, so that other queries get their turn.
     */
    record Turn(long endNanos) {
        private static final long LENGTH_NANOS = MILLISECONDS.toNanos(500);

        static Turn begin() {
            return new Turn(System.nanoTime() + LENGTH_NANOS);
        }

        boolean isOver() {
            return System.nanoTime() - endNanos > 0;
        }
    }

    /** Small slices are read like any storage requests, many at once. */
    Parallel threadsFor(List<BoundedSlice> slices) {
        return slices.stream().map(BoundedSlice::slice).allMatch(SliceReader::isSmall)
                ? read.table().parallel()
                : threads;
    }

    Optional<Page> known(SliceSummaries.Subject subject, BoundedSlice slice) {
        Optional<Page> summary = summaries.known(subject, slice.slice());
        summary.ifPresent(_ -> read.table().counters().add(SliceSummaries.SLICES_FROM_SUMMARIES, 1));
        return summary;
    }

    /** Opens a slice in order to summarize it. */
    PageStream open(BoundedSlice slice, SlicePart part, List<ColumnReference> columns) {
        read.table().counters().add(SLICES_SUMMARIZED, part.first() ? 1 : 0);
        return source.open(slice, part, columns, TupleDomain.all());
    }
}
