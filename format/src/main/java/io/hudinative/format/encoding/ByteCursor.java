/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.airlift.slice.Slice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Reads the numbers and strings of Hudi's binary formats from memory. Every length is checked against the bytes that
 * remain, so damaged data causes a {@link MalformedException}. Fixed-size numbers are big-endian unless the method's
 * name says otherwise.
 */
public final class ByteCursor {
    private static final VarHandle BIG_INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle BIG_LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] bytes;
    private int position;
    private int limit;

    public ByteCursor(Slice slice) {
        this(slice.byteArray(), slice.byteArrayOffset(), slice.byteArrayOffset() + slice.length());
    }

    public ByteCursor(byte[] bytes, int position, int limit) {
        reset(bytes, position, limit);
    }

    public void reset(byte[] newBytes, int newPosition, int newLimit) {
        bytes = newBytes;
        position = newPosition;
        limit = newLimit;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int limit() {
        return limit;
    }

    public int remaining() {
        return limit - position;
    }

    /** Moves past {@code length} bytes, and returns where they start. */
    public int take(long length) {
        int start = position;
        if (length < 0 || length > limit - start) {
            throw new MalformedException("a value runs past the end of its data");
        }
        position = start + (int) length;
        return start;
    }

    /** Moves past the next byte if it has the expected value, and returns whether it did. */
    public boolean takeIf(int expected) {
        if (position < limit && bytes[position] == expected) {
            position++;
            return true;
        }
        return false;
    }

    public byte readByte() {
        return bytes[take(1)];
    }

    public int readUnsignedShort() {
        int start = take(Short.BYTES);
        return (bytes[start] & 0xFF) << 8 | (bytes[start + 1] & 0xFF);
    }

    public int readInt() {
        return (int) BIG_INT.get(bytes, take(Integer.BYTES));
    }

    public long readLong() {
        return (long) BIG_LONG.get(bytes, take(Long.BYTES));
    }

    public int readLittleEndianInt() {
        return Integer.reverseBytes(readInt());
    }

    public long readLittleEndianLong() {
        return Long.reverseBytes(readLong());
    }

    public long readVarint() {
        int at = position;
        if (at < limit && bytes[at] >= 0) {
            position = at + 1;
            return bytes[at];
        }
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && at < limit; shift += 7) {
            byte next = bytes[at++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                position = at;
                return value;
            }
        }
        throw new MalformedException("a number is cut off or too long");
    }

    /** Reads a zigzag varint, which is how Avro encodes int and long. */
    public long readZigZag() {
        long value = readVarint();
        return (value >>> 1) ^ -(value & 1);
    }

    /** Reads a length in Hadoop's VInt encoding, which HFiles use. */
    public long readHadoopVarint() {
        byte first = readByte();
        if (first >= -112) {
            return first;
        }
        checkFormat(first >= -120, "a length is negative");
        long value = 0;
        for (int count = -112 - first; count > 0; count--) {
            value = value << 8 | (readByte() & 0xFF);
        }
        return value;
    }

    public Slice readSlice(long length) {
        return wrappedBuffer(bytes, take(length), (int) length);
    }

    public String readString(long length) {
        return new String(bytes, take(length), (int) length, UTF_8);
    }
}
