/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.connector.SourcePage;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;

/**
 * Matches versions by the base row numbers that the writer recorded in the log blocks' headers. No key has to be read,
 * from the logs or from the base file.
 */
final class PositionMatcher implements RowMatcher {
    // With up to this many base rows for each key, an array over all rows is no larger than the rest of the merge's
    // state, and is faster than a hash table.
    private static final int MAX_ROWS_PER_KEY = 10;

    // Only one of these two is in use. It maps a base row to its key's number plus one, so that zero means unknown.
    private final int[] dense;
    private final Int2IntOpenHashMap sparse;
    private final IntArrayList rows;

    PositionMatcher(int expectedKeys, int baseRows) {
        boolean few = expectedKeys < baseRows / MAX_ROWS_PER_KEY;
        this.dense = new int[few ? 0 : baseRows];
        this.sparse = new Int2IntOpenHashMap(few ? expectedKeys : 0);
        this.rows = new IntArrayList(expectedKeys);
    }

    @Override
    public List<ColumnReference> columns() {
        return List.of();
    }

    @Override
    public int[] number(LogSource block, SourcePage page, int[] positions, int firstRecord, KeyPass pass) {
        int[] keys = new int[page.getPositionCount()];
        for (int index = 0; index < keys.length; index++) {
            int row = positions[firstRecord + index];
            keys[index] = pass.includes(it.unimi.dsi.fastutil.HashCommon.murmurHash3(row)) ? number(row) : NONE;
        }
        return keys;
    }

    private int number(int row) {
        int known = dense.length == 0 ? sparse.putIfAbsent(row, rows.size() + 1) : dense[row];
        if (known > 0) {
            return known - 1;
        }
        rows.add(row);
        if (dense.length > 0) {
            dense[row] = rows.size();
        }
        return rows.size() - 1;
    }

    @Override
    public int[] baseRows(BaseFileReader base, RowSelection candidates, int keyCount) {
        return rows.toIntArray();
    }

    @Override
    public long retainedBytes() {
        return sizeOf(dense) + 20L * sparse.size() + sizeOf(rows.elements());
    }
}
