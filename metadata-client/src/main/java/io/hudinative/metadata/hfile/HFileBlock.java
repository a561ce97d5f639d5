/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.hfile;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.metadata.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.metadata.cache.Retained;
import io.hudinative.metadata.encoding.ByteCursor;
import io.hudinative.metadata.encoding.MalformedException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.function.ToLongFunction;

/**
 * A decompressed block as sorted entries, ready for binary search. A data block's entries are cells. An index block's
 * have for their value the offset and size of a block one level down.
 */
final class HFileBlock implements Retained {
    private static final int POINTER_BYTES = Long.BYTES + Integer.BYTES;
    // Per entry: where its row starts, and where its value starts and ends. A row's length precedes it.
    private static final int STRIDE = 3;
    private static final int USUAL_CELL_BYTES = 100;

    private final byte[] data;
    private final int[] entries;

    private HFileBlock(byte[] data, IntArrayList entries) {
        this.data = data;
        this.entries = entries.toIntArray();
    }

    static HFileBlock ofCells(byte[] data, boolean withVersions, boolean withTags) {
        ByteCursor in = new ByteCursor(data, 0, data.length);
        IntArrayList entries = new IntArrayList(data.length / USUAL_CELL_BYTES * STRIDE);
        while (in.remaining() > 0) {
            int keyLength = in.readInt();
            int valueLength = in.readInt();
            entries.add(takeKey(in, keyLength));
            entries.add(in.take(valueLength));
            entries.add(in.position());
            if (withTags) {
                in.take(in.readUnsignedShort());
            }
            if (withVersions) {
                in.readHadoopVarint();
            }
        }
        return new HFileBlock(data, entries);
    }

    static HFileBlock ofRootIndex(byte[] data, long count) {
        try {
            return ofRootIndex(data, count, ByteCursor::readHadoopVarint);
        } catch (MalformedException _) {
            // Hudi 1.1 wrote these lengths as protobuf varints, which differ from 128 up.
            return ofRootIndex(data, count, ByteCursor::readVarint);
        }
    }

    private static HFileBlock ofRootIndex(byte[] data, long count, ToLongFunction<ByteCursor> keyLength) {
        ByteCursor in = new ByteCursor(data, 0, data.length);
        IntArrayList entries = new IntArrayList();
        for (long entry = 0; entry < count; entry++) {
            int pointer = in.take(POINTER_BYTES);
            addIndexEntry(entries, takeKey(in, keyLength.applyAsLong(in)), pointer);
        }
        return new HFileBlock(data, entries);
    }

    static HFileBlock ofInnerIndex(byte[] data) {
        ByteCursor in = new ByteCursor(data, 0, data.length);
        int count = in.readInt();
        ByteCursor offsets = new ByteCursor(in.readSlice((count + 1L) * Integer.BYTES));
        IntArrayList entries = new IntArrayList();
        long start = offsets.readInt();
        for (int entry = 0; entry < count; entry++) {
            long end = offsets.readInt();
            int pointer = in.take(POINTER_BYTES);
            addIndexEntry(entries, takeKey(in, end - start - POINTER_BYTES), pointer);
            start = end;
        }
        return new HFileBlock(data, entries);
    }

    private static void addIndexEntry(IntArrayList entries, int row, int pointer) {
        entries.add(row);
        entries.add(pointer);
        entries.add(pointer + POINTER_BYTES);
    }

    /** A key is a row with its length, and then parts that Hudi does not use. Returns where the row starts. */
    private static int takeKey(ByteCursor in, long keyLength) {
        int rowLength = in.readUnsignedShort();
        checkFormat(rowLength + Short.BYTES <= keyLength, "an HFile key is shorter than its row");
        return in.take(keyLength - Short.BYTES);
    }

    int size() {
        return entries.length / STRIDE;
    }

    /** The first entry that is not less than the key, or else the size. */
    int lowerBound(Slice key, KeyOrder order) {
        int low = 0;
        int high = size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (order.compare(data, entries[middle * STRIDE], rowLength(middle), key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    boolean matches(int entry, Slice key, boolean prefix) {
        int length = rowLength(entry);
        return (prefix ? length >= key.length() : length == key.length())
                && KeyOrder.BYTES.compare(data, entries[entry * STRIDE], key.length(), key) == 0;
    }

    Slice row(int entry) {
        return wrappedBuffer(data, entries[entry * STRIDE], rowLength(entry));
    }

    Slice value(int entry) {
        int start = entries[entry * STRIDE + 1];
        return wrappedBuffer(data, start, entries[entry * STRIDE + 2] - start);
    }

    private int rowLength(int entry) {
        int row = entries[entry * STRIDE];
        return (data[row - 2] & 0xFF) << 8 | (data[row - 1] & 0xFF);
    }

    @Override
    public long retainedBytes() {
        return sizeOf(data) + sizeOf(entries);
    }
}
