/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.ceilDiv;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.lookup.KeyRowMaps;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.DeadRows;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * A key's fate depends on its own entries alone. So a slice that was resolved without its newest log blocks needs only
 * their keys resolved again, and a lookup needs only its own.
 *
 * @param records for each earlier block, its entries with those keys
 * @param baseRows at least the base rows with those keys
 */
record PartialMerge(ResolvedSlice earlier, List<RoaringBitmap> records, RowSelection baseRows) {
    // Past these, picking entries and rows out costs as much as taking all.
    private static final int EARLIER_ENTRIES_PER_NEW = 2;
    private static final int BASE_ROWS_PER_PICKED = 256;

    private static final int BYTES_PER_KEY = 150;

    /** Whether the blocks continue those of the earlier result, and add little enough. */
    static boolean pays(ResolvedSlice earlier, List<LogSource> blocks, long maxNewEntries) {
        int known = earlier.blocks().size();
        if (known > blocks.size()
                || !earlier.blocks().equals(Lists.transform(blocks.subList(0, known), ResolvedSlice.BlockId::of))) {
            return false;
        }
        long kept = LogSource.count(blocks.subList(0, known));
        return kept > 0
                && LogSource.count(blocks) - kept <= Math.min(maxNewEntries, ceilDiv(kept, EARLIER_ENTRIES_PER_NEW));
    }

    /** The result says nothing of any other key. */
    static PartialMerge ofKeys(List<RoaringBitmap> records, RoaringBitmap baseRows, int baseRowCount) {
        ResolvedSlice nothing = new ResolvedSlice.Builder(new DeadRows(baseRowCount), records.size())
                .build(List.of(), List.of(), false, MergeRules.Fill.NONE);
        return new PartialMerge(nothing, records, RowSelection.of(baseRows));
    }

    static PartialMerge byPosition(
            ResolvedSlice earlier, List<LogSource> blocks, Function<LogSource, int[]> positions, int baseRowCount) {
        int known = earlier.blocks().size();
        RoaringBitmap rows = new RoaringBitmap();
        blocks.subList(known, blocks.size()).forEach(block -> rows.add(positions.apply(block)));
        List<RoaringBitmap> records = blocks.subList(0, known).stream()
                .map(block -> LogSource.recordsAt(positions.apply(block), rows))
                .toList();
        return new PartialMerge(earlier, records, pick(rows, baseRowCount));
    }

    static PartialMerge byKey(
            ResolvedSlice earlier,
            List<LogSource> blocks,
            ReadContext context,
            Optional<BaseFileReader> base,
            Reservation memory) {
        int known = earlier.blocks().size();
        Set<Slice> keys = new HashSet<>();
        for (LogSource block : blocks.subList(known, blocks.size())) {
            forEachKey(block, RoaringBitmap.bitmapOfRange(0, block.count()), (key, _) -> keys.add(key.copy()));
            memory.setBytes((long) BYTES_PER_KEY * keys.size());
        }
        List<Slice> wanted = List.copyOf(keys);
        List<RoaringBitmap> records = new ArrayList<>();
        for (LogSource block : blocks.subList(0, known)) {
            // A key map names a few records too many, and another key must not be resolved from a part of its entries.
            RoaringBitmap matching = new RoaringBitmap();
            forEachKey(block, KeyRowMaps.ofLog(context, block).candidates(wanted), (key, record) -> {
                if (keys.contains(key)) {
                    matching.add(record);
                }
            });
            records.add(matching);
        }
        return new PartialMerge(
                earlier,
                records,
                base.map(file -> pick(KeyRowMaps.ofBase(context, file).candidates(wanted), file.rowCount()))
                        .orElse(RowSelection.ALL));
    }

    private static void forEachKey(LogSource block, RoaringBitmap records, ObjIntConsumer<Slice> action) {
        if (records.isEmpty()) {
            return;
        }
        PrimitiveIterator.OfInt numbers = records.stream().iterator();
        try (PageStream pages = block.read(List.of(RecordKeyColumn.STORED), records)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                for (int position = 0; position < page.getPositionCount(); position++) {
                    action.accept(VARCHAR.getSlice(page.getBlock(0), position), numbers.nextInt());
                }
            }
        }
    }

    private static RowSelection pick(RoaringBitmap rows, int rowCount) {
        return (rows.getLongCardinality() - 1) * BASE_ROWS_PER_PICKED <= rowCount
                ? RowSelection.of(rows)
                : RowSelection.ALL;
    }

    /** Empty for a new block, all of whose entries count. */
    Optional<RoaringBitmap> recordsOf(int block) {
        return block < records.size() ? Optional.of(records.get(block)) : Optional.empty();
    }

    /** The earlier result, without the log rows of the keys that are resolved again. */
    ResolvedSlice.Builder unaffected(int blockCount) {
        ResolvedSlice.Builder result = new ResolvedSlice.Builder(earlier.dead().copy(), blockCount);
        for (int block = 0; block < records.size(); block++) {
            result.addLive(block, RoaringBitmap.andNot(earlier.live().get(block), records.get(block)));
        }
        Patches patches = earlier.patches();
        for (int patch = 0; patch < patches.count(); patch++) {
            int source = patches.logSource(patch);
            if (!records.get(patches.block(source)).contains(patches.record(source))) {
                result.patches().addPatch(patches, patch);
            }
        }
        return result;
    }
}
