/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import com.google.common.base.Suppliers;
import io.airlift.slice.Slice;
import io.hudinative.metadata.Parallel;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * Exactly where some keys are in a slice, found without any key map.
 *
 * @param records for each log block
 */
public record KeyPlaces(RoaringBitmap baseRows, List<RoaringBitmap> records) {
    /** The base file and the logs are searched side by side. */
    public static KeyPlaces search(
            ReadContext context, Optional<BaseFileReader> base, Optional<SliceLogs> logs, List<Slice> keys) {
        KeyTable table = KeyTable.of(keys);
        Parallel parallel = context.table().parallel();
        Supplier<RoaringBitmap> rows = Suppliers.memoize(() -> base.map(
                        file -> file.find(table, RowSelection.ALL, parallel).rows())
                .orElseGet(RoaringBitmap::new));
        Supplier<List<RoaringBitmap>> records = Suppliers.memoize(() -> logs.stream()
                .flatMap(open -> open.blocks().stream())
                .map(block -> search(context, block, table))
                .toList());
        parallel.prefetch(logs.isPresent() ? List.of(rows, records) : List.of(rows));
        return new KeyPlaces(rows.get(), records.get());
    }

    private static RoaringBitmap search(ReadContext context, LogSource block, KeyTable keys) {
        RecordKeyColumn column = new RecordKeyColumn(context.definition().keys());
        RoaringBitmap found = new RoaringBitmap();
        try (PageStream pages = block.read(column.columns(), RoaringBitmap.bitmapOfRange(0, block.count()))) {
            int record = 0;
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                VariableWidthBlock texts = column.keys(page);
                for (int position = 0; position < texts.getPositionCount(); position++, record++) {
                    if (keys.find(texts, position) != KeyTable.ABSENT) {
                        found.add(record);
                    }
                }
            }
        }
        return found;
    }

    public boolean inLogs() {
        return !records.stream().allMatch(RoaringBitmap::isEmpty);
    }
}
