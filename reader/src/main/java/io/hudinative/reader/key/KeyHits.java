/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/** The rows that have one of a {@link KeyTable}'s keys, in order, each with that key's number. */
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

    public int size() {
        return rows.size();
    }

    public RoaringBitmap rows() {
        return RoaringBitmap.bitmapOf(rows.toIntArray());
    }

    /** The key of one of the rows. */
    public int keyOf(int row) {
        return keys.getInt(Arrays.binarySearch(rows.elements(), 0, rows.size(), row));
    }

    /** For each key its first row, or else a negative number. */
    public int[] firstRows(int keyCount) {
        int[] first = new int[keyCount];
        Arrays.fill(first, -1);
        for (int hit = rows.size() - 1; hit >= 0; hit--) {
            first[keys.getInt(hit)] = rows.getInt(hit);
        }
        return first;
    }
}
