/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import com.google.common.base.Suppliers;
import io.airlift.slice.Slice;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.BaseFileReader;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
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
    /**
     * The base file and the logs are searched side by side. Logs that give each record its row in the base file need no search.
     *
     * @param memory for what the base file holds until it is closed
     */
    public static KeyPlaces search(
            ReadContext context,
            Optional<BaseFileReader> base,
            Optional<SliceLogs> logs,
            List<Slice> keys,
            Reservation memory) {
        KeyTable table = KeyTable.of(keys);
        Supplier<RoaringBitmap> rows = Suppliers.memoize(
                () -> base.map(file -> file.lookUp(table, memory)).orElseGet(RoaringBitmap::new));
        if (logs.isEmpty()) {
            return new KeyPlaces(rows.get(), List.of());
        }
        Supplier<List<RoaringBitmap>> searched = Suppliers.memoize(() -> search(context, logs.get(), table));
        Supplier<List<RoaringBitmap>> unlessPositioned = () -> base.isPresent()
                        && logs.get().blocks().stream()
                                .allMatch(block ->
                                        block.claimsPositions(base.get().instant()))
                ? List.of()
                : searched.get();
        context.table().parallel().prefetch(List.of(rows, unlessPositioned));
        return new KeyPlaces(
                rows.get(),
                base.flatMap(file -> byPosition(logs.get(), file, rows.get())).orElseGet(searched));
    }

    private static Optional<List<RoaringBitmap>> byPosition(SliceLogs logs, BaseFileReader base, RoaringBitmap rows) {
        List<RoaringBitmap> records = new ArrayList<>();
        List<LogSource> holders = new ArrayList<>();
        for (LogSource block : logs.blocks()) {
            int[] positions = block.positions(base.instant(), base.rowCount());
            if (positions.length != block.count()) {
                return Optional.empty();
            }
            records.add(LogSource.recordsAt(positions, rows));
            if (!records.getLast().isEmpty()) {
                holders.add(block);
            }
        }
        logs.fetch(holders);
        return Optional.of(records);
    }

    private static List<RoaringBitmap> search(ReadContext context, SliceLogs logs, KeyTable keys) {
        logs.fetch(logs.blocks());
        return logs.blocks().stream().map(block -> search(context, block, keys)).toList();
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
