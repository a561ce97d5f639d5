/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Avro's numbers from eight bytes at once, without a branch on each byte. */
final class Words {
    /** A union's tag, and a word. */
    static final int LOOKAHEAD = 1 + Long.BYTES;

    private static final VarHandle LITTLE_LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Words() {}

    static long at(byte[] bytes, int offset) {
        return (long) LITTLE_LONG.get(bytes, offset);
    }

    /** Of the int or long that starts the word. More than eight if it does not end there. */
    static int numberBytes(long word) {
        return (Long.numberOfTrailingZeros(~word & HIGH_BITS) >>> 3) + 1;
    }

    static long number(long word, int bytes) {
        long bits = word & ~HIGH_BITS & -1L >>> (Long.SIZE - Byte.SIZE * bytes);
        bits = (bits & 0x007F007F007F007FL) | (bits & 0x7F007F007F007F00L) >>> 1;
        bits = (bits & 0x00003FFF00003FFFL) | (bits & 0x3FFF00003FFF0000L) >>> 2;
        bits = (bits & 0x000000000FFFFFFFL) | (bits & 0x0FFFFFFF00000000L) >>> 4;
        return (bits >>> 1) ^ -(bits & 1);
    }
}
