/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.storage.FileBytes;

/**
 * Iterates over the records of an Avro data block. The block holds a version, a record count, and then each record
 * preceded by its length. Only one chunk of the block is in memory at a time.
 */
public final class RecordFrames {
    public static final int CHUNK_BYTES = 1 << 20;
    private static final int PREAMBLE_BYTES = 2 * Integer.BYTES;

    private final FileBytes content;
    private final int count;
    private final ByteCursor record = new ByteCursor(EMPTY_SLICE);
    private ByteCursor chunk = new ByteCursor(EMPTY_SLICE);
    private long offset = PREAMBLE_BYTES;
    private int index;

    public RecordFrames(FileBytes content) {
        this.content = content;
        ByteCursor preamble = new ByteCursor(content.read(0, PREAMBLE_BYTES));
        // A block of version 0 has its schema in place of the count, and is not supported.
        checkFormat(preamble.readInt() > 0, "an Avro block is of an unknown version");
        this.count = preamble.readInt();
        checkFormat(
                count >= 0 && count <= content.length() / Integer.BYTES, "an Avro block has more records than bytes");
        checkFormat(count > 0 || content.length() == PREAMBLE_BYTES, "an Avro block has bytes after its last record");
    }

    public int count() {
        return count;
    }

    /** Returns the index of the record that {@link #next} will return. */
    public int index() {
        return index;
    }

    /** Returns the offset within the block of the next record's length prefix. */
    public long offset() {
        return offset;
    }

    /** Returns a cursor over the next record's bytes. The next call reuses the cursor. */
    public ByteCursor next() {
        require(Integer.BYTES);
        int length = chunk.readInt();
        offset += Integer.BYTES;
        require(length);
        record.reset(chunk.bytes(), chunk.take(length), chunk.position());
        offset += length;
        checkFormat(++index < count || offset == content.length(), "an Avro block has bytes after its last record");
        return record;
    }

    private void require(int bytes) {
        if (chunk.remaining() < bytes) {
            chunk = new ByteCursor(content.read(offset, (int)
                    Math.max(bytes, Math.min(CHUNK_BYTES, content.length() - offset))));
        }
    }
}
