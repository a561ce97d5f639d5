/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.hudinative.format.encoding.ByteCursor;

/**
 * Some records in one array, each with how far it has been read. Taking one field of all of them in turn lets the CPU
 * work on several at once, where the fields of one record can only be found one after the other.
 */
final class RecordBatch {
    // Few enough to stay in the CPU's cache from field to field.
    private static final int CAPACITY = 64;

    final int[] positions = new int[CAPACITY];
    final int[] limits = new int[CAPACITY];
    private final ByteCursor cursor = new ByteCursor(EMPTY_SLICE);
    byte[] bytes;
    int size;

    /** False if the batch is full, or of another array. */
    boolean tryAdd(ByteCursor record) {
        if (size == 0) {
            bytes = record.bytes();
        } else if (size == CAPACITY || bytes != record.bytes()) {
            return false;
        }
        positions[size] = record.position();
        limits[size++] = record.limit();
        return true;
    }

    /** The rest of a record. The cursor is reused by the next call. */
    ByteCursor rest(int record) {
        cursor.reset(bytes, positions[record], limits[record]);
        return cursor;
    }
}
