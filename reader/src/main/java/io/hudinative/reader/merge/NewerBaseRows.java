/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the keys whose base row beats their log entry. That happens when an update arrives late, with a lower ordering
 * value than the row that it would replace.
 */
record NewerBaseRows(MergeRules rules, BaseFileReader base, RowSelection candidates) {
    /**
     * Returns the numbers of the keys whose base row wins.
     *
     * @param rows the base row of each key, or {@link RowMatcher#NONE}
     */
    BitSet baseWins(LogEntryMerger merger, int[] rows) {
        BitSet baseWins = new BitSet();
        OrderingValues logValues = merger.ordering();
        int least = RowMatcher.NONE;
        for (int key = 0; key < rows.length; key++) {
            if (rows[key] != RowMatcher.NONE
                    && merger.canLose(key)
                    && (least == RowMatcher.NONE || logValues.compare(merger.winner(key), logValues, least) < 0)) {
                least = merger.winner(key);
            }
        }
        if (least == RowMatcher.NONE) {
            return baseWins;
        }
        // Only base rows above the least ordering value in the logs can win. Usually there are none, and Parquet's
        // statistics show that without reading the column.
        List<ColumnReference> scanned = RowPlace.withNumber(rules.orderingFields());
        try (PageStream scan = base.scan(scanned, logValues.greaterThan(least), candidates)) {
            SourcePage page = scan.next();
            if (page == null) {
                return baseWins;
            }
            // Each element packs a base row above its key's number, so sorting puts them in the order of the scan.
            long[] contested = IntStream.range(0, rows.length)
                    .filter(key -> rows[key] != RowMatcher.NONE && merger.canLose(key))
                    .mapToLong(key -> (long) rows[key] << 32 | key)
                    .sorted()
                    .toArray();
            OrderingValues baseValue = new OrderingValues(rules);
            for (int next = 0; page != null && next < contested.length; page = scan.next()) {
                Block[] columns = null;
                for (int position = 0; position < page.getPositionCount() && next < contested.length; position++) {
                    int row = RowPlace.number(page, position);
                    while (next < contested.length && contested[next] >>> 32 < row) {
                        next++;
                    }
                    if (next < contested.length && contested[next] >>> 32 == row) {
                        columns = columns != null
                                ? columns
                                : Blocks.of(page, 0, rules.orderingFields().size());
                        baseValue.clear();
                        baseValue.add(columns, position);
                        int key = (int) contested[next];
                        baseWins.set(key, merger.losesTo(merger.winner(key), baseValue, 0));
                    }
                }
            }
        }
        return baseWins;
    }
}
