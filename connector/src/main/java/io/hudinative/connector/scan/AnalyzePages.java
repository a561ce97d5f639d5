/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static io.trino.spi.type.VarbinaryType.VARBINARY;

import io.airlift.slice.Slice;
import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.format.fact.FactJson;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Aggregate;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.SliceSummaries;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.hudinative.split.fact.SliceFindings;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/**
 * Reads a split of {@code ANALYZE}. Besides the rows, a slice's first split works out the slice's facts. Statistics are
 * the only way from a worker back to the coordinator, so what planning needs travels in {@link HiddenColumn#FINDINGS}.
 */
final class AnalyzePages {
    private static final Aggregation ROW_COUNT = new Aggregation(List.of(), List.of(Aggregate.ROWS));

    private AnalyzePages() {}

    static PageStream read(
            ReadContext context,
            Scan.AnalyzeScan scan,
            SliceSplit split,
            List<HudiColumnHandle> columns,
            PageStream rows) {
        if (!split.part().first()) {
            return rows;
        }
        int channel = columns.indexOf(HudiColumnHandle.of(HiddenColumn.FINDINGS));
        return PageStream.lazy(() -> {
            AtomicReference<Slice> findings =
                    new AtomicReference<>(FactJson.write(workOut(context, scan, split.slice())));
            return rows.nonEmpty().map(page -> {
                Slice unsent = findings.getAndSet(null);
                return unsent == null
                        ? page
                        : new LazyPage(
                                page.getPositionCount(),
                                columns.size(),
                                wanted -> wanted == channel
                                        ? inFirstRow(unsent, page.getPositionCount())
                                        : page.getBlock(wanted));
            });
        });
    }

    private static SliceFindings workOut(ReadContext context, Scan.AnalyzeScan scan, FileSlice slice) {
        FileFacts facts = SliceFiles.facts(context);
        if (context.definition().keys().stored()) {
            SliceReader.prepareLookups(context, slice);
            slice.singleFiles().forEach(facts::keys);
        }
        new SliceSummaries(
                        context.table(), context.definition(), context.options().mergeCache())
                .workOut(facts.rows(), ROW_COUNT, slice);
        SliceFindings findings = SliceFindings.workOut(facts, slice, scan.indexedColumns());
        context.table().shelf().awaitWrites();
        return findings;
    }

    private static Block inFirstRow(Slice value, int rows) {
        BlockBuilder column = VARBINARY.createBlockBuilder(null, rows);
        VARBINARY.writeSlice(column, value);
        IntStream.range(1, rows).forEach(_ -> column.appendNull());
        return column.build();
    }
}
