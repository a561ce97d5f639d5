/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.reader.page.RowPlace;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.connector.SourcePage;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows in which a search found one of a {@link KeyTable}'s keys, in ascending order, each with that key's number.
 */
public final class KeyHits {
    private final IntArrayList rows = new IntArrayList();
    private final IntArrayList keys = new IntArrayList();

    public void add(int row, int key) {
        if (key != KeyTable.ABSENT) {
            rows.add(row);
            keys.add(key);
        }
    }

    public void addAll(KeyHits later) {
        rows.addAll(later.rows);
        keys.addAll(later.keys);
    }

    public RoaringBitmap rows() {
        return RoaringBitmap.bitmapOf(rows.toIntArray());
    }

    /** Returns the keys of a page of rows that were all found here. The page's last column is the row number. */
    public Block keysOf(SourcePage page, KeyTable table) {
        VariableWidthBlockBuilder builder = VARCHAR.createBlockBuilder(null, page.getPositionCount());
        for (int position = 0; position < page.getPositionCount(); position++) {
            int hit = Arrays.binarySearch(rows.elements(), 0, rows.size(), RowPlace.number(page, position));
            builder.writeEntry(table.key(keys.getInt(hit)));
        }
        return builder.build();
    }

    /** Returns, for each key's number, the first row that has the key, or -1 if none has. */
    public int[] firstRows(int keyCount) {
        int[] first = new int[keyCount];
        Arrays.fill(first, -1);
        for (int hit = rows.size() - 1; hit >= 0; hit--) {
            first[keys.getInt(hit)] = rows.getInt(hit);
        }
        return first;
    }
}
