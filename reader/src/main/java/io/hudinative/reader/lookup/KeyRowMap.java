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
 * Finds the rows of a base file or log block that may hold a key, in six bytes a row. It keeps a fingerprint and not
 * the key, so it never misses a row, but now and then names one too many.
 */
final class KeyRowMap implements Retained {
    private static final int MAX_REPEATS_IN_SLOTS = 4;

    private final int[] slots;
    // An entry is a fingerprint in its high bits, and the row number plus one in the rest.
    private final int rowMask;
    // By row, more of its fingerprint. Without it, every file would seem to hold some of a large join's keys.
    private final byte[] checks;
    // The further rows of keys that repeat a lot, by hash. In the slots, each would have to walk past all the others.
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
