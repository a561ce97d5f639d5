/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Reads the merged rows of a slice whose current version was written by one of the given commits. An update that lost
 * the merge, because its ordering value was too low, is therefore not returned.
 */
public final class IncrementalReader {
    private IncrementalReader() {}

    public static PageStream open(ReadContext context, SliceRequest request, IncrementalCommits writers) {
        ColumnReference commitTime = context.definition().column(MetaColumns.COMMIT_TIME);
        Domain wanted = writers.domain();
        int timeChannel = request.columns().size();
        List<ColumnReference> columns = new ArrayList<>(request.columns());
        columns.add(commitTime);
        TupleDomain<ColumnReference> predicate =
                request.predicate().intersect(TupleDomain.withColumnDomains(Map.of(commitTime, wanted)));
        SliceRequest timed =
                new SliceRequest(request.slice(), request.part(), columns, predicate, request.keys(), request.search());
        // A slice holds few distinct commit times, so each is tested only once.
        Map<Slice, Boolean> verdicts = new HashMap<>();
        PageStream kept = SliceReader.open(context, timed).map(page -> {
            Block times = page.getBlock(timeChannel);
            int[] rows = IntStream.range(0, page.getPositionCount())
                    .filter(row -> !times.isNull(row)
                            && verdicts.computeIfAbsent(VARCHAR.getSlice(times, row), wanted::includesNullableValue))
                    .toArray();
            return new LazyPage(
                    rows.length, timeChannel, channel -> Blocks.select(page.getBlock(channel), rows, 0, rows.length));
        });
        return kept.nonEmpty();
    }
}
