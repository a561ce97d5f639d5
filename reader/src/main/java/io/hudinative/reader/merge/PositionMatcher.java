/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.reader.key.Share;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.connector.SourcePage;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;

/** Matches by the base row numbers that the writer recorded, so that no key is read at all. */
final class PositionMatcher implements RowMatcher {
    private final Int2IntOpenHashMap keysByRow;
    private final IntArrayList rows = new IntArrayList();

    PositionMatcher(int expectedKeys) {
        this.keysByRow = new Int2IntOpenHashMap(expectedKeys);
        keysByRow.defaultReturnValue(NONE);
    }

    @Override
    public List<ColumnReference> columns() {
        return List.of();
    }

    @Override
    public int[] number(LogSource block, SourcePage page, int[] positions, int firstRecord, Share share) {
        int[] keys = new int[page.getPositionCount()];
        for (int index = 0; index < keys.length; index++) {
            int row = positions[firstRecord + index];
            keys[index] = share.includes(it.unimi.dsi.fastutil.HashCommon.murmurHash3(row)) ? number(row) : NONE;
        }
        return keys;
    }

    private int number(int row) {
        int known = keysByRow.putIfAbsent(row, rows.size());
        if (known != NONE) {
            return known;
        }
        rows.add(row);
        return rows.size() - 1;
    }

    @Override
    public int[] baseRows(BaseFileReader base, RowSelection candidates, int keyCount) {
        return rows.toIntArray();
    }

    @Override
    public long retainedBytes() {
        return 20L * rows.size() + sizeOf(rows.elements());
    }
}
