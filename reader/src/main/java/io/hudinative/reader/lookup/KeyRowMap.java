/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.toIntExact;

import com.google.common.primitives.ImmutableLongArray;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.fact.FactBytes;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.StoredBitmaps;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.util.Optional;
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
        this.slots = new int[slotCount(rowCount)];
        this.checks = new byte[rowCount];
        this.rowMask = rowMask(rowCount);
    }

    private static int slotCount(int rowCount) {
        return toIntExact(rowCount + rowCount / 4L + 1);
    }

    private static int rowMask(int rowCount) {
        return -1 >>> Integer.numberOfLeadingZeros(Math.max(1, rowCount));
    }

    static long bytesFor(int rowCount) {
        return (long) Integer.BYTES * slotCount(rowCount) + rowCount;
    }

    void add(long hash, int row) {
        checks[row] = (byte) hash;
        int slot = home(hash, slots.length);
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

    private static int home(long hash, int slotCount) {
        return (int) (((hash >>> 32) * slotCount) >>> 32);
    }

    RoaringBitmap candidates(ImmutableLongArray hashes) {
        RoaringBitmap rows = new RoaringBitmap();
        for (int index = 0; index < hashes.length(); index++) {
            long hash = hashes.get(index);
            for (int slot = home(hash, slots.length);
                    slots[slot] != 0;
                    slot = slot + 1 == slots.length ? 0 : slot + 1) {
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

    /**
     * Probes a stored map by reading only the slots that the hashes lead to, which mostly lie in one block of its file.
     * The result is empty if a value may repeat too often for the slots to hold all its rows.
     */
    static Optional<RoaringBitmap> candidates(FactBytes stored, int rowCount, ImmutableLongArray hashes)
            throws IOException {
        int slotCount = slotCount(rowCount);
        int rowMask = rowMask(rowCount);
        RoaringBitmap rows = new RoaringBitmap();
        for (long hash : hashes.toArray()) {
            int alike = 0;
            for (int slot = home(hash, slotCount); ; slot = slot + 1 == slotCount ? 0 : slot + 1) {
                int entry =
                        stored.read(Integer.BYTES * (1 + slot), Integer.BYTES).getInt(0);
                if (entry == 0) {
                    break;
                }
                if (((entry ^ (int) hash) & ~rowMask) == 0) {
                    if (++alike == MAX_REPEATS_IN_SLOTS) {
                        return Optional.empty();
                    }
                    rows.add((entry & rowMask) - 1);
                }
            }
        }
        return Optional.of(rows);
    }

    /** Stores the number of rows, the slots, the checks, and then each repeated value's hash with its rows. */
    static final class Codec<K> implements FactCodec<K, KeyRowMap> {
        @Override
        public void write(K key, KeyRowMap map, SliceOutput out) {
            out.writeInt(map.checks.length);
            out.writeInts(map.slots);
            out.writeBytes(map.checks);
            for (Long2ObjectMap.Entry<RoaringBitmap> repeat : map.repeats.long2ObjectEntrySet()) {
                out.writeLong(repeat.getLongKey());
                StoredBitmaps.write(repeat.getValue(), out);
            }
        }

        @Override
        public KeyRowMap read(K key, SliceInput in) throws IOException {
            KeyRowMap map = new KeyRowMap(in.readInt());
            in.readInts(map.slots);
            in.readBytes(map.checks);
            while (in.isReadable()) {
                map.repeats.put(in.readLong(), StoredBitmaps.read(in));
            }
            return map;
        }
    }
}
