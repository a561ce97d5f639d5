/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.RealType.REAL;
import static java.lang.Math.floorDiv;

import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The conversions between scalar types that Hudi allows when a column's type changes, such as int to long. */
final class ScalarConversions {
    private static final Set<HudiType.Kind> NUMBERS = Set.of(
            HudiType.Kind.INT, HudiType.Kind.LONG, HudiType.Kind.FLOAT, HudiType.Kind.DOUBLE, HudiType.Kind.DECIMAL);

    private ScalarConversions() {}

    /** Converts one value, which is never null, and appends it to the target. */
    interface ValueConversion {
        void convert(Block source, int position, BlockBuilder target);
    }

    static UnaryOperator<Block> perValue(Type target, ValueConversion conversion) {
        return source -> {
            BlockBuilder builder = target.createBlockBuilder(null, source.getPositionCount());
            for (int position = 0; position < source.getPositionCount(); position++) {
                if (source.isNull(position)) {
                    builder.appendNull();
                } else {
                    conversion.convert(source, position, builder);
                }
            }
            return builder.build();
        };
    }

    /** Returns the conversion from the stored type to the wanted one, or empty if both have the same representation. */
    static Optional<UnaryOperator<Block>> between(HudiType stored, HudiType wanted, String column) {
        Type source = TrinoTypes.of(stored);
        Type target = TrinoTypes.of(wanted);
        HudiType.Kind from = stored.kind();
        HudiType.Kind to = wanted.kind();
        boolean bytes = from == HudiType.Kind.STRING || from == HudiType.Kind.BYTES;
        if (source.equals(target) || (bytes && (to == HudiType.Kind.STRING || to == HudiType.Kind.BYTES))) {
            return Optional.empty();
        }
        boolean whole = from == HudiType.Kind.INT || from == HudiType.Kind.LONG;
        ValueConversion conversion;
        if ((from == HudiType.Kind.INT && to == HudiType.Kind.LONG)
                || (from == HudiType.Kind.TIME_MILLIS && to == HudiType.Kind.TIME_MICROS)) {
            conversion = (block, position, out) -> target.writeLong(out, source.getLong(block, position));
        } else if (from.timestamp() && to.timestamp()) {
            long unit = TrinoTypes.unitsPerStoredUnit(to);
            conversion = (block, position, out) ->
                    target.writeLong(out, floorDiv(source.getLong(block, position), unit) * unit);
        } else if (whole && to == HudiType.Kind.DOUBLE) {
            conversion = (block, position, out) -> target.writeDouble(out, (double) source.getLong(block, position));
        } else if (whole && to == HudiType.Kind.FLOAT) {
            conversion = (block, position, out) -> REAL.writeFloat(out, (float) source.getLong(block, position));
        } else if (goesThroughText(from, to)) {
            conversion = (block, position, out) -> {
                String text = ValueText.of(stored, source, block, position);
                NullableValue value = TrinoTypes.parse(wanted, text)
                        .orElseThrow(() -> new MalformedException(
                                "column %s holds a value that is not a %s".formatted(column, target)));
                TypeUtils.writeNativeValue(target, out, value.getValue());
            };
        } else {
            throw incompatible(stored, wanted, column);
        }
        return Optional.of(perValue(target, conversion));
    }

    /**
     * Returns whether Hudi converts by printing and parsing the value. That includes float to double, so that 0.1 stays
     * 0.1 and does not become 0.10000000149.
     */
    private static boolean goesThroughText(HudiType.Kind from, HudiType.Kind to) {
        return switch (to) {
            case DOUBLE -> from == HudiType.Kind.FLOAT;
            case STRING -> NUMBERS.contains(from) || from == HudiType.Kind.DATE || from == HudiType.Kind.BOOLEAN;
            case DECIMAL -> NUMBERS.contains(from) || from == HudiType.Kind.STRING;
            case DATE -> from == HudiType.Kind.STRING;
            default -> false;
        };
    }

    static TrinoException incompatible(HudiType stored, HudiType wanted, String column) {
        return new TrinoException(
                NOT_SUPPORTED,
                "Column %s is stored as %s, which Hudi does not promote to the table's type %s"
                        .formatted(column, TrinoTypes.of(stored), TrinoTypes.of(wanted)));
    }
}
