/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Suppliers;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A hash table that numbers distinct keys from zero, in the order in which they are added. All keys share one buffer,
 * so a million keys do not make a million objects.
 */
public final class KeyTable {
    public static final int ABSENT = -1;

    private static final int MAX_LISTED_KEYS = 100;

    private final DynamicSliceOutput bytes = new DynamicSliceOutput(1024);
    private final IntArrayList ends = IntArrayList.of(0);
    // A slot holds the high half of a key's hash, and the key's number plus one in its low half. Zero is an empty slot.
    // Comparing the hashes first means that most misses never touch a key's bytes.
    private long[] slots;
    private final Supplier<Domain> domain = Suppliers.memoize(this::findDomain);
    // The sieve is a small bit set with one bit for each key, chosen by its length and last eight bytes. It fits in the
    // CPU's cache, and rejects most absent keys before they are hashed.
    private final long[] sieve;

    public KeyTable(int expectedKeys) {
        slots = new long[Integer.highestOneBit(Math.max(8, expectedKeys)) * 4];
        sieve = new long[Math.clamp(slots.length / 8, 64, 1 << 17)];
    }

    public static KeyTable of(List<Slice> keys) {
        KeyTable table = new KeyTable(keys.size());
        keys.forEach(key -> table.add(key, 0, key.length(), XxHash64.hash(key)));
        return table;
    }

    public int size() {
        return ends.size() - 1;
    }

    public int find(VariableWidthBlock keys, int position, long hash) {
        return (int) slots[
                        probe(
                                keys.getRawSlice(),
                                keys.getRawSliceOffset(position),
                                keys.getSliceLength(position),
                                hash)]
                - 1;
    }

    /**
     * Returns the key's number, or {@link #ABSENT}. This form asks the sieve first, so it suits keys that are mostly
     * absent.
     */
    public int find(VariableWidthBlock keys, int position) {
        return keys.isNull(position)
                ? ABSENT
                : find(keys.getRawSlice(), keys.getRawSliceOffset(position), keys.getSliceLength(position));
    }

    public int find(Slice data, int offset, int length) {
        int bit = sieveBit(data, offset, length);
        return (sieve[bit >>> 6] >>> bit & 1) == 0
                ? ABSENT
                : (int) slots[probe(data, offset, length, XxHash64.hash(data, offset, length))] - 1;
    }

    private int sieveBit(Slice data, int offset, int length) {
        long end =
                length >= Long.BYTES ? data.getLong(offset + length - Long.BYTES) : XxHash64.hash(data, offset, length);
        return (int) (HashCommon.mix(end + length) >>> 8) & (sieve.length * Long.SIZE - 1);
    }

    /** Adds the key unless it is known, and returns its number. A new key gets the next unused number. */
    public int add(VariableWidthBlock keys, int position, long hash) {
        return add(keys.getRawSlice(), keys.getRawSliceOffset(position), keys.getSliceLength(position), hash);
    }

    public void addAll(VariableWidthBlock keys) {
        for (int position = 0; position < keys.getPositionCount(); position++) {
            add(keys, position, RecordKeyColumn.hash(keys, position));
        }
    }

    private int add(Slice data, int offset, int length, long hash) {
        int slot = probe(data, offset, length, hash);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        int bit = sieveBit(data, offset, length);
        sieve[bit >>> 6] |= 1L << bit;
        bytes.writeBytes(data, offset, length);
        ends.add(bytes.size());
        slots[slot] = (hash & 0xFFFFFFFF00000000L) | size();
        if (size() > slots.length / 2) {
            grow();
        }
        return size() - 1;
    }

    private int probe(Slice data, int offset, int length, long hash) {
        int mask = slots.length - 1;
        for (int slot = (int) (hash >>> 32) & mask; ; slot = (slot + 1) & mask) {
            long entry = slots[slot];
            if (entry == 0 || (entry >>> 32 == hash >>> 32 && equal((int) entry - 1, data, offset, length))) {
                return slot;
            }
        }
    }

    private boolean equal(int number, Slice data, int offset, int length) {
        int start = ends.getInt(number);
        return bytes.getUnderlyingSlice().equals(start, ends.getInt(number + 1) - start, data, offset, length);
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

    /**
     * Returns a domain that contains every key: the keys themselves if they are few, and otherwise their range. The
     * result is remembered, so no key may be added afterwards.
     */
    public Domain domain() {
        return domain.get();
    }

    private Domain findDomain() {
        List<Slice> keys = IntStream.range(0, size()).mapToObj(this::key).toList();
        return keys.size() <= MAX_LISTED_KEYS
                ? Domain.create(ValueSet.copyOf(VARCHAR, keys), false)
                : Domain.create(
                        ValueSet.ofRanges(
                                Range.range(VARCHAR, Collections.min(keys), true, Collections.max(keys), true)),
                        false);
    }

    public Slice key(int number) {
        return bytes.getUnderlyingSlice().slice(ends.getInt(number), ends.getInt(number + 1) - ends.getInt(number));
    }

    public long retainedBytes() {
        return bytes.getRetainedSize() + sizeOf(ends.elements()) + sizeOf(slots) + sizeOf(sieve);
    }
}
