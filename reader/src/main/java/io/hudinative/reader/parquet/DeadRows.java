/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.ceilDiv;

/** The rows of a base file that its logs replace or delete, a bit each. */
public final class DeadRows {
    public static final DeadRows NONE = new DeadRows(0);

    private final long[] words;
    private int count;

    public DeadRows(int rowCount) {
        this(new long[ceilDiv(rowCount, Long.SIZE)], 0);
    }

    private DeadRows(long[] words, int count) {
        this.words = words;
        this.count = count;
    }

    public DeadRows copy() {
        return new DeadRows(words.clone(), count);
    }

    /** Only while the slice is being resolved. */
    public void set(int row, boolean dead) {
        if (contains(row) != dead) {
            count += dead ? 1 : -1;
            words[row >>> 6] ^= 1L << row;
        }
    }

    public boolean contains(int row) {
        return count > 0 && (words[row >>> 6] >>> row & 1) != 0;
    }

    public int count() {
        return count;
    }

    /** Writes the offsets of the live ones among {@code size} rows from {@code first}, and returns how many they are. */
    int selectLive(int first, int size, int[] offsets) {
        int live = 0;
        for (int offset = 0; offset < size; ) {
            int row = first + offset;
            int count = Math.min(size - offset, Long.SIZE - (row & 63));
            // No branch on a bit: dead rows are scattered, and would defeat the predictor.
            for (long alive = ~words[row >>> 6] >>> row & -1L >>> -count; alive != 0; alive &= alive - 1) {
                offsets[live++] = offset + Long.numberOfTrailingZeros(alive);
            }
            offset += count;
        }
        return live;
    }

    public long retainedBytes() {
        return sizeOf(words);
    }
}
