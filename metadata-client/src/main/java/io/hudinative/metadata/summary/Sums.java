/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static io.trino.spi.type.BigintType.BIGINT;

import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Turns running sums into the results of {@code sum} and {@code avg}, with the engine's types, rounding and errors. */
final class Sums {
    private Sums() {}

    /** @param parts has a channel for each of {@link Aggregate#parts} */
    static Block finish(Aggregate aggregate, Page parts) {
        Type type = TrinoTypes.of(aggregate.output().type());
        boolean floating = aggregate.argument().orElseThrow().type().kind().floating();
        Block totals = parts.getBlock(0);
        BlockBuilder out = type.createBlockBuilder(null, parts.getPositionCount());
        for (int position = 0; position < parts.getPositionCount(); position++) {
            long divisor = aggregate.kind() == Aggregate.Kind.AVG ? BIGINT.getLong(parts.getBlock(1), position) : 1;
            if (totals.isNull(position)) {
                out.appendNull();
            } else if (floating) {
                writeFloating(type, DoubleType.DOUBLE.getDouble(totals, position) / divisor, out);
            } else {
                writeExact(type, Total.ExactSum.read(totals, position), divisor, out);
            }
        }
        return out.build();
    }

    private static void writeFloating(Type type, double value, BlockBuilder out) {
        if (type instanceof RealType real) {
            real.writeFloat(out, (float) value);
        } else {
            type.writeDouble(out, value);
        }
    }

    private static void writeExact(Type type, BigInteger total, long divisor, BlockBuilder out) {
        switch (type) {
            case DecimalType decimal -> {
                BigDecimal unscaled =
                        new BigDecimal(total).divide(BigDecimal.valueOf(divisor), 0, RoundingMode.HALF_UP);
                if (unscaled.precision() > Decimals.MAX_PRECISION) {
                    throw new TrinoException(NUMERIC_VALUE_OUT_OF_RANGE, "Decimal overflow");
                }
                if (decimal.isShort()) {
                    decimal.writeLong(out, unscaled.longValueExact());
                } else {
                    decimal.writeObject(out, Int128.valueOf(unscaled.toBigIntegerExact()));
                }
            }
            case DoubleType _ -> type.writeDouble(out, total.doubleValue() / divisor);
            default -> {
                if (total.bitLength() >= Long.SIZE) {
                    throw new TrinoException(
                            NUMERIC_VALUE_OUT_OF_RANGE, "bigint addition overflow: the sum is " + total);
                }
                type.writeLong(out, total.longValue());
            }
        }
    }
}
