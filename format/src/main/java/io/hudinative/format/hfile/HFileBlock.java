/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.function.ToLongFunction;

/**
 * A decompressed block of an HFile, with the offsets of its sorted entries for binary search. In a data block the
 * entries are cells. In an index block each entry's value is the offset and size of a block one level down.
 */
final class HFileBlock implements Retained {
    private static final int POINTER_BYTES = Long.BYTES + Integer.BYTES;
    // A cell consists of its key's length, its value's length, its key and its value. The key begins with the length of
    // the row, which is the part that Hudi uses as the record's key.
    private static final int BYTES_BEFORE_ROW = 2 * Integer.BYTES + Short.BYTES;
    private static final int USUAL_CELL_BYTES = 100;

    private final byte[] data;
    private final int[] rows;
    // These are the offsets of an index block's values. The array is empty in a data block.
    private final int[] pointers;

    private HFileBlock(byte[] data, IntArrayList rows, IntArrayList pointers) {
        this.data = data;
        this.rows = rows.toIntArray();
        this.pointers = pointers.toIntArray();
    }

    static HFileBlock ofCells(byte[] data, boolean declaresVersions, boolean withTags) {
        try {
            return parseCells(data, declaresVersions, withTags);
        } catch (MalformedException _) {
            // Hudi's first writer of its own ended each cell with a version number without declaring that in the file
            // info.
            return parseCells(data, true, withTags);
        }
    }

    private static HFileBlock parseCells(byte[] data, boolean withVersions, boolean withTags) {
        ByteCursor in = new ByteCursor(data, 0, data.length);
        IntArrayList rows = new IntArrayList(data.length / USUAL_CELL_BYTES);
        while (in.remaining() > 0) {
            int keyLength = in.readInt();
            int valueLength = in.readInt();
            rows.add(takeKey(in, keyLength));
            in.take(valueLength);
            if (withTags) {
                in.take(in.readUnsignedShort());
            }
            if (withVersions) {
                in.readHadoopVarint();
            }
        }
        return new HFileBlock(data, rows, new IntArrayList());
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
        IntArrayList rows = new IntArrayList();
        IntArrayList pointers = new IntArrayList();
        for (long entry = 0; entry < count; entry++) {
            pointers.add(in.take(POINTER_BYTES));
            rows.add(takeKey(in, keyLength.applyAsLong(in)));
        }
        return new HFileBlock(data, rows, pointers);
    }

    static HFileBlock ofInnerIndex(byte[] data) {
        ByteCursor in = new ByteCursor(data, 0, data.length);
        int count = in.readInt();
        ByteCursor offsets = new ByteCursor(in.readSlice((count + 1L) * Integer.BYTES));
        IntArrayList rows = new IntArrayList();
        IntArrayList pointers = new IntArrayList();
        long start = offsets.readInt();
        for (int entry = 0; entry < count; entry++) {
            long end = offsets.readInt();
            pointers.add(in.take(POINTER_BYTES));
            rows.add(takeKey(in, end - start - POINTER_BYTES));
            start = end;
        }
        return new HFileBlock(data, rows, pointers);
    }

    /** Moves past a cell's key and returns the offset of its row. After the row come parts that Hudi does not use. */
    private static int takeKey(ByteCursor in, long keyLength) {
        int rowLength = in.readUnsignedShort();
        checkFormat(rowLength + Short.BYTES <= keyLength, "an HFile key is shorter than its row");
        return in.take(keyLength - Short.BYTES);
    }

    int size() {
        return rows.length;
    }

    /** Returns the first entry that is not less than the key, or the number of entries if there is none. */
    int lowerBound(Slice key, KeyOrder order) {
        int low = 0;
        int high = size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (order.compare(data, rows[middle], rowLength(middle), key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    boolean matches(int entry, Slice key, SearchMode mode) {
        int length = rowLength(entry);
        return (mode == SearchMode.PREFIX ? length >= key.length() : length == key.length())
                && KeyOrder.BYTES.compare(data, rows[entry], key.length(), key) == 0;
    }

    Slice row(int entry) {
        return wrappedBuffer(data, rows[entry], rowLength(entry));
    }

    Slice value(int entry) {
        if (pointers.length > 0) {
            return wrappedBuffer(data, pointers[entry], POINTER_BYTES);
        }
        ByteCursor cell = new ByteCursor(data, rows[entry] - BYTES_BEFORE_ROW, data.length);
        int keyLength = cell.readInt();
        int valueLength = cell.readInt();
        cell.take(keyLength);
        return cell.readSlice(valueLength);
    }

    private int rowLength(int entry) {
        int row = rows[entry];
        return (data[row - 2] & 0xFF) << 8 | (data[row - 1] & 0xFF);
    }

    @Override
    public long retainedBytes() {
        return sizeOf(data) + sizeOf(rows) + sizeOf(pointers);
    }
}
