/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import io.airlift.slice.Slice;
import java.util.Arrays;

/**
 * The two orders in which an HFile can be sorted. HBase's writer sorts keys by their UTF-8 bytes, and Hudi's own writer
 * sorts them as Java strings. A file does not record which was used.
 */
enum KeyOrder {
    BYTES,
    /** The order of UTF-16, in which characters past U+FFFF come before those from U+E000 to U+FFFF. */
    JAVA_STRINGS;

    private static final int FIRST_AMBIGUOUS_BYTE = 0xEE;

    /** Returns whether the key has a character from U+E000 upward. For any other key both orders search alike. */
    static boolean dependsOnOrder(Slice key) {
        for (int index = 0; index < key.length(); index++) {
            if (key.getUnsignedByte(index) >= FIRST_AMBIGUOUS_BYTE) {
                return true;
            }
        }
        return false;
    }

    int compare(byte[] data, int offset, int length, Slice key) {
        int keyOffset = key.byteArrayOffset();
        int at = Arrays.mismatch(data, offset, offset + length, key.byteArray(), keyOffset, keyOffset + key.length());
        if (at < 0 || at == length || at == key.length()) {
            return Integer.compare(length, key.length());
        }
        return Integer.compare(rank(data[offset + at] & 0xFF), rank(key.getUnsignedByte(at)));
    }

    private int rank(int value) {
        return this == JAVA_STRINGS && (value == 0xEE || value == 0xEF) ? value + 0x100 : value;
    }
}
