/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.hudinative.format.encoding.ByteCursor;

/**
 * A few Avro records that lie in one byte array, each with its own read position.
 *
 * <p>The fields of one record can only be found one after another. Decoding the same field of many records in turn has
 * no such dependency, so the CPU can work on several records at once.
 */
final class RecordBatch {
    // A batch must be small enough to stay in the CPU's cache from one field to the next.
    private static final int CAPACITY = 64;

    final int[] positions = new int[CAPACITY];
    final int[] limits = new int[CAPACITY];
    private final ByteCursor cursor = new ByteCursor(EMPTY_SLICE);
    byte[] bytes;
    int size;

    /** Adds the record and returns true, unless the batch is full or its records lie in another array. */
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

    /** Returns a cursor over the unread bytes of a record. The next call reuses the cursor. */
    ByteCursor rest(int record) {
        cursor.reset(bytes, positions[record], limits[record]);
        return cursor;
    }
}
