/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

import io.airlift.slice.Slice;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.type.DoubleType;
import java.util.function.UnaryOperator;

/**
 * Converts Hudi's vectors to arrays. A vector is stored as one binary value that holds a fixed number of little-endian
 * elements.
 */
final class Vectors {
    private Vectors() {}

    static UnaryOperator<Block> fromBytes(HudiType vector) {
        HudiType.Kind element = vector.child(0).kind();
        int width = element == HudiType.Kind.DOUBLE ? Double.BYTES : element == HudiType.Kind.FLOAT ? Float.BYTES : 1;
        return ScalarConversions.perValue(TrinoTypes.of(vector), (block, position, out) -> {
            Slice bytes = VARBINARY.getSlice(block, position);
            checkFormat(
                    bytes.length() == (long) vector.precision() * width, "a vector does not have its type's dimension");
            ((ArrayBlockBuilder) out).buildEntry(values -> {
                for (int offset = 0; offset < bytes.length(); offset += width) {
                    switch (element) {
                        case DOUBLE -> DoubleType.DOUBLE.writeDouble(values, bytes.getDouble(offset));
                        case FLOAT -> REAL.writeFloat(values, bytes.getFloat(offset));
                        default -> TINYINT.writeLong(values, bytes.getByte(offset));
                    }
                }
            });
        });
    }
}
