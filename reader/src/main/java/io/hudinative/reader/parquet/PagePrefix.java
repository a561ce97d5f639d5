/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;

import com.google.common.io.ByteStreams;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;

/** Decompresses a gzip page only as far as a wanted value. That is most of a lookup's work, and on average halves it. */
final class PagePrefix {
    private static final int STEP_BYTES = 16 << 10;
    // Decoders read a few words ahead.
    private static final int PADDING_BYTES = 64;

    private final InputStream stream;
    private final byte[] page;
    private int filled;

    private PagePrefix(InputStream stream, int size) {
        this.stream = stream;
        this.page = new byte[size];
    }

    /** A page of plain values in a flat column, of which at least the first {@code rows} are there. The rest is zeros. */
    static Slice inflate(Slice compressed, int size, ColumnDescriptor column, int rows) throws IOException {
        try (InputStream stream = new GZIPInputStream(compressed.getInput(), STEP_BYTES)) {
            PagePrefix prefix = new PagePrefix(stream, size);
            // Nulls take no space, so counting a value for each row errs on the safe side.
            long end = column.getMaxDefinitionLevel() == 0 ? 0 : prefix.skipSized(0);
            PrimitiveType type = column.getPrimitiveType();
            if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY) {
                for (int row = 0; row < rows && end + Integer.BYTES <= size; row++) {
                    end = prefix.skipSized(end);
                }
            } else {
                end += (long) rows * width(type);
            }
            prefix.fill(end + PADDING_BYTES);
            return wrappedBuffer(prefix.page);
        }
    }

    private static int width(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN, BINARY -> 1;
            case INT32, FLOAT -> 4;
            case INT64, DOUBLE -> 8;
            case INT96 -> 12;
            case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
        };
    }

    /** Where the bytes end that the length at this offset counts. */
    private long skipSized(long offset) throws IOException {
        int at = toIntExact(offset);
        if (at + Integer.BYTES > filled) {
            fill(offset + STEP_BYTES);
        }
        return offset
                + Integer.BYTES
                + Integer.toUnsignedLong(Ints.fromBytes(page[at + 3], page[at + 2], page[at + 1], page[at]));
    }

    private void fill(long wanted) throws IOException {
        int end = (int) Math.min(page.length, wanted);
        if (end > filled) {
            ByteStreams.readFully(stream, page, filled, end - filled);
            filled = end;
        }
    }
}
