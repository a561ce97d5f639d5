/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowBatch;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Makes and caches the key maps of base files and log blocks. */
public final class KeyRowMaps {
    private static final CacheType<Key, KeyRowMap> MAPS =
            new CacheType<>("keyMaps", (key, map) -> 500 + key.part().retainedBytes() + map.retainedBytes());
    private static final CacheType<FileIdentity.Part, Boolean> SEARCHED =
            new CacheType<>("searchedFiles", (file, _) -> file.retainedBytes());

    /** @param written the column under its name at the time, which tells a column from a dropped one of the same name */
    private record Key(FileIdentity.Part part, ColumnReference column, HudiField written) {
        static Key of(ReadContext context, FileIdentity.Part part, InstantTime instant, ColumnReference column) {
            return new Key(part, column, context.definition().history().asWritten(column.root(), instant));
        }
    }

    private KeyRowMaps() {}

    /** Whether this node has looked for a key in that part of the slice's file before. Only such a file is worth its maps. */
    public static boolean askedAgain(ReadContext context, FileSlice slice, SlicePart part) {
        WeighedCache<FileIdentity.Part, Boolean> searched = context.mergeCache(SEARCHED);
        FileIdentity.Part file = context.table().identify(slice.firstFile()).at(part.index());
        boolean before = searched.getIfPresent(file).isPresent();
        if (!before) {
            searched.put(file, true);
        }
        return before;
    }

    public static KeyRowMap ofBase(ReadContext context, BaseFileReader base) {
        return ofBase(context, base, RecordKeyColumn.STORED);
    }

    static KeyRowMap ofBase(ReadContext context, BaseFileReader base, ColumnReference column) {
        return context.mergeCache(MAPS)
                .get(
                        Key.of(context, base.identity().at(0), base.instant(), column),
                        () -> build(
                                context,
                                column,
                                base.rowCount(),
                                base.scan(List.of(column), TupleDomain.all(), RowSelection.ALL)));
    }

    public static KeyRowMap ofLog(ReadContext context, LogSource block) {
        ColumnReference column = RecordKeyColumn.STORED;
        return context.mergeCache(MAPS)
                .get(Key.of(context, block.part(), block.block().instant(), column), () -> {
                    RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, block.count());
                    return build(context, column, block.count(), RowBatch.numbered(block.read(List.of(column), all)));
                });
    }

    private static KeyRowMap build(ReadContext context, ColumnReference column, int rowCount, RowBatch.Stream batches) {
        try (batches;
                Reservation memory = context.reserve(KeyRowMap.class)) {
            KeyRowMap map = new KeyRowMap(rowCount);
            memory.setBytes(map.retainedBytes());
            for (RowBatch batch = batches.nextBatch(); batch != null; batch = batches.nextBatch()) {
                Block keys = batch.page().getBlock(0);
                long[] hashes = Blocks.hashes(TrinoTypes.of(column.type()), keys);
                for (int position = 0; position < hashes.length; position++) {
                    if (!keys.isNull(position)) {
                        map.add(hashes[position], batch.row(position));
                    }
                }
            }
            return map;
        }
    }
}
