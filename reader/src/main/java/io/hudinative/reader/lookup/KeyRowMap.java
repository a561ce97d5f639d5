/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.toIntExact;

import com.google.common.primitives.ImmutableLongArray;
import io.hudinative.format.cache.Retained;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import org.roaringbitmap.RoaringBitmap;

/**
 * A hash index from a column's values to their rows in one base file or log block, in six bytes a row. It stores a
 * fingerprint of each value and not the value, so it never misses a row, but occasionally names an extra one.
 */
final class KeyRowMap implements Retained {
    private static final int MAX_REPEATS_IN_SLOTS = 4;

    private final int[] slots;
    // A slot holds the row number plus one in the bits of this mask, and a fingerprint in the remaining high bits.
    private final int rowMask;
    // This holds eight more bits of fingerprint for each row. Without them, a join to many keys would get false matches
    // in every file.
    private final byte[] checks;
    // The extra rows of values that repeat often are kept here, by hash. In the slots they would form one long chain,
    // which each insert would have to walk.
    private final Long2ObjectMap<RoaringBitmap> repeats = new Long2ObjectOpenHashMap<>(0);

    KeyRowMap(int rowCount) {
        this.slots = new int[toIntExact(rowCount + rowCount / 4L + 1)];
        this.checks = new byte[rowCount];
        this.rowMask = -1 >>> Integer.numberOfLeadingZeros(Math.max(1, rowCount));
    }

    void add(long hash, int row) {
        checks[row] = (byte) hash;
        int slot = home(hash);
        int alike = 0;
        while (slots[slot] != 0) {
            if (matches(slot, hash) && ++alike == MAX_REPEATS_IN_SLOTS) {
                repeats.computeIfAbsent(hash, _ -> new RoaringBitmap()).add(row);
                return;
            }
            slot = slot + 1 == slots.length ? 0 : slot + 1;
        }
        slots[slot] = ((int) hash & ~rowMask) | (row + 1);
    }

    private boolean matches(int slot, long hash) {
        return ((slots[slot] ^ (int) hash) & ~rowMask) == 0 && checks[(slots[slot] & rowMask) - 1] == (byte) hash;
    }

    private int home(long hash) {
        return (int) (((hash >>> 32) * slots.length) >>> 32);
    }

    RoaringBitmap candidates(ImmutableLongArray hashes) {
        RoaringBitmap rows = new RoaringBitmap();
        for (int index = 0; index < hashes.length(); index++) {
            long hash = hashes.get(index);
            for (int slot = home(hash); slots[slot] != 0; slot = slot + 1 == slots.length ? 0 : slot + 1) {
                if (matches(slot, hash)) {
                    rows.add((slots[slot] & rowMask) - 1);
                }
            }
            if (repeats.containsKey(hash)) {
                rows.or(repeats.get(hash));
            }
        }
        return rows;
    }

    @Override
    public long retainedBytes() {
        return sizeOf(slots)
                + sizeOf(checks)
                + repeats.values().stream()
                        .mapToLong(rows -> 200 + rows.getLongSizeInBytes())
                        .sum();
    }
}
