/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import com.google.common.collect.Lists;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.SummarySplit;
import io.hudinative.format.Parallel;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.summary.AggregateReader;
import io.hudinative.reader.summary.RankingReader;
import io.hudinative.reader.summary.SummaryContext;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/** Reads the split of an aggregation or of a ranking, which is an {@code ORDER BY} with a {@code LIMIT}. */
record SummaryPages(ReadContext context, TupleDomain<ColumnReference> enforced, Parallel parallel) {
    PageStream read(Scan.SummaryScan scan, SummarySplit split, List<HudiColumnHandle> columns) {
        SummaryContext summary = new SummaryContext(
                context,
                this::open,
                enforced,
                new SliceSummaries(
                        context.table(), context.definition(), context.options().mergeCache()),
                parallel);
        List<ColumnReference> wanted =
                columns.stream().map(HudiColumnHandle::column).toList();
        return switch (scan) {
            case Scan.RankingScan ranked -> new RankingReader(summary, ranked.ranking(), split.slices(), wanted);
            case Scan.AggregateScan aggregated ->
                new AggregateReader(
                        summary,
                        aggregated.aggregation(),
                        new Page(split.known().toArray(Block[]::new)),
                        split.slices(),
                        wanted);
        };
    }

    private PageStream open(
            BoundedSlice slice, SlicePart part, List<ColumnReference> columns, TupleDomain<ColumnReference> hint) {
        ReadContext own = context.fork();
        return new ColumnSources(own, slice.slice(), slice.constants(), Lists.transform(columns, HudiColumnHandle::of))
                .read(
                        enforced,
                        stored -> SliceReader.open(
                                own,
                                new SliceRequest(
                                        slice.slice(),
                                        part,
                                        stored,
                                        enforced.intersect(hint),
                                        Optional.empty(),
                                        Optional.empty())))
                .onClose(own.memory()::close);
    }
}
