/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.hudinative.format.encoding.ByteCursor;
import java.util.List;
import org.apache.avro.Schema;

/** Reads the framing of Avro's binary encoding, and skips values without decoding them. */
public final class AvroBinary {
    private AvroBinary() {}

    public static int readBranch(ByteCursor in, int branchCount) {
        long branch = in.readZigZag();
        checkFormat(branch >= 0 && branch < branchCount, "a union or enum has no such branch");
        return (int) branch;
    }

    /** Reads the number of items in the next block of an array or map. Zero marks the end of the collection. */
    public static int readItemCount(ByteCursor in) {
        long count = in.readZigZag();
        if (count < 0) {
            in.readZigZag();
            count = -count;
        }
        // This check would also reject a long run of items that take no bytes, but Hudi never writes those.
        checkFormat(count >= 0 && count <= in.remaining(), "a collection has more items than bytes");
        return (int) count;
    }

    public static void skip(Schema schema, ByteCursor in) {
        skip(schema, in, 0);
    }

    private static void skip(Schema schema, ByteCursor in, int depth) {
        switch (schema.getType()) {
            case NULL -> {}
            case BOOLEAN -> in.take(1);
            case INT, LONG, ENUM -> in.readVarint();
            case FLOAT -> in.take(Float.BYTES);
            case DOUBLE -> in.take(Double.BYTES);
            case STRING, BYTES -> in.take(in.readZigZag());
            case FIXED -> in.take(schema.getFixedSize());
            case UNION -> {
                List<Schema> branches = schema.getTypes();
                Schema branch = branches.get(readBranch(in, branches.size()));
                // Most fields of a metadata table record are null, so it is worth saving the call for them.
                if (branch.getType() != Schema.Type.NULL) {
                    skip(branch, in, depth);
                }
            }
            case RECORD -> {
                AvroSchemas.checkNesting(depth);
                int start = in.position();
                for (Schema.Field field : schema.getFields()) {
                    skip(field.schema(), in, depth + 1);
                }
                // A crafted schema that nests empty records in each other could make skipping take exponential time.
                checkFormat(depth < 2 || in.position() > start, "nested records hold no data");
            }
            case ARRAY, MAP -> {
                boolean map = schema.getType() == Schema.Type.MAP;
                for (int count = readItemCount(in); count > 0; count = readItemCount(in)) {
                    for (int item = 0; item < count; item++) {
                        if (map) {
                            in.take(in.readZigZag());
                        }
                        skip(map ? schema.getValueType() : schema.getElementType(), in, depth + 1);
                    }
                }
            }
        }
    }
}
