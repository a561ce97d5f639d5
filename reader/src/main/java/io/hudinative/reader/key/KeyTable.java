/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.trino.spi.block.VariableWidthBlock;
import it.unimi.dsi.fastutil.ints.IntArrayList;

/** Numbers distinct keys from zero, with no object per key. */
public final class KeyTable {
    public static final int ABSENT = -1;

    private final DynamicSliceOutput bytes = new DynamicSliceOutput(1024);
    private final IntArrayList ends = IntArrayList.of(0);
    // The high half of a key's hash, then its number plus one, so that most misses touch no key.
    private long[] slots;

    public KeyTable(int expectedKeys) {
        slots = new long[Integer.highestOneBit(Math.max(8, expectedKeys)) * 4];
    }

    public int size() {
        return ends.size() - 1;
    }

    public int find(VariableWidthBlock keys, int position, long hash) {
        return (int) slots[probe(keys, position, hash)] - 1;
    }

    /** The key's number, which equals the size before the call if the key is new. */
    public int add(VariableWidthBlock keys, int position, long hash) {
        int slot = probe(keys, position, hash);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        bytes.writeBytes(keys.getRawSlice(), keys.getRawSliceOffset(position), keys.getSliceLength(position));
        ends.add(bytes.size());
        slots[slot] = (hash & 0xFFFFFFFF00000000L) | size();
        if (size() > slots.length / 2) {
            grow();
        }
        return size() - 1;
    }

    private int probe(VariableWidthBlock keys, int position, long hash) {
        int mask = slots.length - 1;
        for (int slot = (int) (hash >>> 32) & mask; ; slot = (slot + 1) & mask) {
            long entry = slots[slot];
            if (entry == 0 || (entry >>> 32 == hash >>> 32 && equal((int) entry - 1, keys, position))) {
                return slot;
            }
        }
    }

    private boolean equal(int number, VariableWidthBlock keys, int position) {
        int start = ends.getInt(number);
        return bytes.getUnderlyingSlice()
                .equals(
                        start,
                        ends.getInt(number + 1) - start,
                        keys.getRawSlice(),
                        keys.getRawSliceOffset(position),
                        keys.getSliceLength(position));
    }

    private void grow() {
        long[] grown = new long[2 * slots.length];
        for (long entry : slots) {
            if (entry != 0) {
                int slot = (int) (entry >>> 32) & (grown.length - 1);
                while (grown[slot] != 0) {
                    slot = (slot + 1) & (grown.length - 1);
                }
                grown[slot] = entry;
            }
        }
        slots = grown;
    }

    public Slice key(int number) {
        return bytes.getUnderlyingSlice().slice(ends.getInt(number), ends.getInt(number + 1) - ends.getInt(number));
    }

    public long retainedBytes() {
        return bytes.getRetainedSize() + sizeOf(ends.elements()) + sizeOf(slots);
    }
}
