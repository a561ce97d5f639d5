/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static io.trino.spi.type.RealType.REAL;

import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import java.time.LocalDate;

/** Prints scalar values as Java does, which is how Hudi turns them into strings and record keys. */
public final class ValueText {
    private ValueText() {}

    public static String of(HudiType type, Type trinoType, Block block, int position) {
        return switch (type.kind()) {
            case BOOLEAN -> String.valueOf(trinoType.getBoolean(block, position));
            case FLOAT -> String.valueOf(REAL.getFloat(block, position));
            case DOUBLE -> String.valueOf(trinoType.getDouble(block, position));
            case DECIMAL ->
                Decimals.readBigDecimal((DecimalType) trinoType, block, position)
                        .toPlainString();
            case STRING, BYTES -> trinoType.getSlice(block, position).toStringUtf8();
            case DATE ->
                LocalDate.ofEpochDay(trinoType.getLong(block, position)).toString();
            default -> String.valueOf(trinoType.getLong(block, position) / TrinoTypes.unitsPerStoredUnit(type.kind()));
        };
    }
}
