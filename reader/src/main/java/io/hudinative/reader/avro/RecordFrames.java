/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.storage.FileBytes;

/** Walks the length-prefixed records of an Avro data block, holding only a chunk of it at a time. */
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
        // Version 0 would have its schema here.
        checkFormat(preamble.readInt() > 0, "an Avro block is of an unknown version");
        this.count = preamble.readInt();
        checkFormat(
                count >= 0 && count <= content.length() / Integer.BYTES, "an Avro block has more records than bytes");
        checkFormat(count > 0 || content.length() == PREAMBLE_BYTES, "an Avro block has bytes after its last record");
    }

    public int count() {
        return count;
    }

    /** Of the next record. */
    public int index() {
        return index;
    }

    /** Where the next record's length lies in the block. */
    public long offset() {
        return offset;
    }

    /** The cursor is reused by the next call. */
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
