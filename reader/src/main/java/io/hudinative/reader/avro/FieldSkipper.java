/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import io.hudinative.format.avro.AvroBinary;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.metadata.schema.AvroTypes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.avro.Schema;

/**
 * Skips consecutive fields of Avro records. Avro stores no field offsets, so a query that reads few columns spends most
 * of its decoding time here. The common types therefore have a fast path, and the rest go to {@link AvroBinary}.
 */
final class FieldSkipper {
    // Special widths: a length followed by that many bytes, a variable-length number, and any type without a fast path.
    private static final int SIZED = -1;
    private static final int VARINT = -2;
    private static final int OTHER = -3;
    private static final int NO_TAG = -1;
    private static final int MAX_WIDTH = 64;
    // The fast path reads a union's tag and eight more bytes without checking the end of the array.
    private static final int LOOKAHEAD = 1 + Long.BYTES;
    private static final long CONTINUATION_BITS = 0x8080808080808080L;
    private static final VarHandle LITTLE_LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Schema[] schemas;
    private final int[] widths;
    /** For each nullable field, the union tag that means that a value follows, and otherwise {@link #NO_TAG}. */
    private final int[] valueTags;

    FieldSkipper(List<Schema.Field> fields) {
        this.schemas = fields.stream().map(Schema.Field::schema).toArray(Schema[]::new);
        this.widths = new int[schemas.length];
        this.valueTags = new int[schemas.length];
        for (int field = 0; field < schemas.length; field++) {
            Schema declared = schemas[field];
            boolean nullable = declared.isUnion()
                    && declared.getTypes().size() == 2
                    && AvroTypes.branches(declared).size() == 1;
            Schema value = nullable ? AvroTypes.branches(declared).getFirst() : declared;
            valueTags[field] = nullable ? 2 * declared.getTypes().indexOf(value) : NO_TAG;
            widths[field] = switch (value.getType()) {
                case STRING, BYTES -> SIZED;
                case INT, LONG, ENUM -> VARINT;
                case BOOLEAN -> 1;
                case FLOAT -> Float.BYTES;
                case DOUBLE -> Double.BYTES;
                case FIXED -> value.getFixedSize() <= MAX_WIDTH ? value.getFixedSize() : OTHER;
                default -> OTHER;
            };
        }
    }

    void skip(RecordBatch records) {
        for (int field = 0; field < widths.length; field++) {
            skip(records, field);
        }
    }

    private void skip(RecordBatch records, int field) {
        byte[] bytes = records.bytes;
        int[] positions = records.positions;
        int[] limits = records.limits;
        int tag = valueTags[field];
        int width = widths[field];
        for (int record = 0; record < records.size; record++) {
            int at = positions[record];
            int end = at < bytes.length - LOOKAHEAD ? end(bytes, at, tag, width) : OTHER;
            if (end < 0 || end > limits[record]) {
                ByteCursor in = records.rest(record);
                AvroBinary.skip(schemas[field], in);
                end = in.position();
            }
            positions[record] = end;
        }
    }

    /**
     * Returns where the field that starts at this offset ends, or a negative number if the fast path does not apply.
     */
    private static int end(byte[] bytes, int start, int tag, int width) {
        int at = start;
        if (tag != NO_TAG && bytes[at++] != tag) {
            return bytes[start] == (tag ^ 2) ? at : OTHER;
        }
        if (width == SIZED) {
            int length = bytes[at++];
            if (length < 0) {
                length = (length & 0x7F) | bytes[at++] << 7;
            }
            return length < 0 || (length & 1) != 0 ? OTHER : at + (length >> 1);
        }
        if (width == VARINT) {
            // A number ends at its first byte without the high bit. Testing eight bytes at once needs no branch.
            long word = (long) LITTLE_LONG.get(bytes, at);
            int size = (Long.numberOfTrailingZeros(~word & CONTINUATION_BITS) >>> 3) + 1;
            return size > Long.BYTES ? OTHER : at + size;
        }
        return width < 0 ? OTHER : at + width;
    }
}
