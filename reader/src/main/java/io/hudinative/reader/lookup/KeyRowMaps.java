/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import io.hudinative.metadata.cache.CacheType;
import io.hudinative.metadata.cache.WeighedCache;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.storage.FileIdentity;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowBatch;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Makes and caches the key maps of base files and log blocks. */
public final class KeyRowMaps {
    private static final CacheType<FileIdentity.Part, KeyRowMap> MAPS = CacheType.of("keyMaps");
    private static final CacheType<FileIdentity, Boolean> SEARCHED =
            new CacheType<>("searchedFiles", (file, _) -> file.retainedBytes());

    private KeyRowMaps() {}

    /** Whether this node has looked for a key in the slice's file before. Only such a file is worth its maps. */
    public static boolean askedAgain(ReadContext context, FileSlice slice) {
        WeighedCache<FileIdentity, Boolean> searched = context.mergeCache(SEARCHED);
        FileIdentity file = context.table().identify(slice.firstFile());
        boolean before = searched.getIfPresent(file).isPresent();
        if (!before) {
            searched.put(file, true);
        }
        return before;
    }

    public static KeyRowMap ofBase(ReadContext context, BaseFileReader base) {
        return context.mergeCache(MAPS).get(base.identity().at(0), () -> {
            KeyRowMap map = new KeyRowMap(base.rowCount());
            fill(context, map, base.scan(List.of(RecordKeyColumn.STORED), TupleDomain.all(), RowSelection.ALL));
            return map;
        });
    }

    public static KeyRowMap ofLog(ReadContext context, LogSource block) {
        return context.mergeCache(MAPS).get(block.part(), () -> {
            KeyRowMap map = new KeyRowMap(block.count());
            RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, block.count());
            fill(context, map, RowBatch.numbered(block.read(List.of(RecordKeyColumn.STORED), all)));
            return map;
        });
    }

    private static void fill(ReadContext context, KeyRowMap map, RowBatch.Stream batches) {
        RecordKeyColumn column = new RecordKeyColumn(context.definition().keys());

        try (batches;
                Reservation memory = context.reserve(KeyRowMap.class)) {
            memory.setBytes(map.retainedBytes());
            for (RowBatch batch = batches.nextBatch(); batch != null; batch = batches.nextBatch()) {
                VariableWidthBlock keys = column.keys(batch.page());
                for (int position = 0; position < keys.getPositionCount(); position++) {
                    if (!keys.isNull(position)) {
                        map.add(RecordKeyColumn.hash(keys, position), batch.row(position));
                    }
                }
            }
        }
    }
}
