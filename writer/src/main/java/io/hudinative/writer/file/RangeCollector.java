/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.RealType.REAL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.airlift.slice.Slice;
import io.hudinative.commit.file.Bound;
import io.hudinative.commit.file.ColumnRange;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.IntBinaryOperator;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;

/** Finds the least and the greatest value of one column of a file, and counts its nulls. */
public final class RangeCollector {
    // A longer text is cut, so that a few huge values do not fill the index.
    private static final int BOUND_BYTES = 4096;

    // A byte from here on can begin the greatest character.
    private static final int GREATEST_LEAD_BYTE = 0xF4;

    private final HudiType type;
    private final Type trinoType;
    private ColumnRange range = ColumnRange.EMPTY;

    public RangeCollector(HudiType type) {
        this.type = type;
        this.trinoType = TrinoTypes.of(type);
    }

    public void add(Block block) {
        int count = block.getPositionCount();
        int distinct = block instanceof RunLengthEncodedBlock ? 1 : count;
        ValueBlock values = block.getUnderlyingValueBlock();
        IntBinaryOperator order = order(values);
        int least = -1;
        int greatest = -1;
        int nulls = 0;
        for (int position = 0; position < distinct; position++) {
            int index = block.getUnderlyingValuePosition(position);
            if (values.isNull(index)) {
                nulls += count / distinct;
            } else if (least < 0) {
                least = index;
                greatest = index;
            } else if (order.applyAsInt(index, greatest) > 0) {
                greatest = index;
            } else if (order.applyAsInt(index, least) < 0) {
                least = index;
            }
        }
        range = range.plus(
                new ColumnRange(bound(values, least, false), bound(values, greatest, true), count, nulls, 0, 0));
    }

    public ColumnRange range() {
        return range;
    }

    private IntBinaryOperator order(ValueBlock values) {
        return switch (values) {
            case VariableWidthBlock text ->
                (left, right) -> text.getRawSlice()
                        .compareTo(
                                text.getRawSliceOffset(left),
                                text.getSliceLength(left),
                                text.getRawSlice(),
                                text.getRawSliceOffset(right),
                                text.getSliceLength(right));
            case Int128ArrayBlock decimals ->
                (left, right) -> decimals.getInt128(left).compareTo(decimals.getInt128(right));
            case LongArrayBlock longs
            when !type.kind().floating() -> (left, right) -> Long.compare(longs.getLong(left), longs.getLong(right));
            default -> (left, right) -> Double.compare(number(values, left), number(values, right));
        };
    }

    /** Returns a value of a type that a double holds exactly. */
    private double number(ValueBlock values, int index) {
        return switch (type.kind()) {
            case DOUBLE -> trinoType.getDouble(values, index);
            case FLOAT -> REAL.getFloat(values, index);
            case BOOLEAN -> trinoType.getBoolean(values, index) ? 1 : 0;
            default -> (int) trinoType.getLong(values, index);
        };
    }

    private Optional<Bound> bound(ValueBlock values, int index, boolean upper) {
        if (index < 0) {
            return Optional.empty();
        }
        return Optional.of(
                switch (type.kind()) {
                    case STRING, BYTES -> text(trinoType.getSlice(values, index), upper);
                    case FLOAT, DOUBLE -> new Bound.Floating(number(values, index));
                    case BOOLEAN -> Bound.Exact.of((long) number(values, index));
                    case DECIMAL -> new Bound.Exact(Decimals.readBigDecimal((DecimalType) trinoType, values, index));
                    default ->
                        Bound.Exact.of(trinoType.getLong(values, index) / TrinoTypes.unitsPerStoredUnit(type.kind()));
                });
    }

    /** Cuts a long value before a character. An upper bound then ends with a greater character than that one. */
    private static Bound text(Slice value, boolean upper) {
        for (int end = BOUND_BYTES; end < value.length(); end++) {
            int next = value.getUnsignedByte(end);
            if ((next & 0xC0) != 0x80 && next < GREATEST_LEAD_BYTE) {
                Slice ending = upper ? utf8Slice(Character.toString(Character.MAX_CODE_POINT)) : EMPTY_SLICE;
                return new Bound.Bytes(value.slice(0, end).toString(ISO_8859_1) + ending.toString(ISO_8859_1));
            }
        }
        return Bound.Bytes.of(value);
    }

    /** Whether {@link #add(ColumnMetaData)} can take a chunk's statistics for those of its values. Writers differ on NaN. */
    boolean trusts(ColumnMetaData chunk) {
        Statistics stored = chunk.getStatistics();
        return stored != null
                && stored.isSetNull_count()
                && !type.kind().floating()
                && (stored.getNull_count() == chunk.getNum_values()
                        || (stored.isSetMin_value() && stored.isSetMax_value()));
    }

    void add(ColumnMetaData chunk) {
        Statistics stored = chunk.getStatistics();
        Optional<Statistics> values = Optional.of(stored).filter(_ -> stored.getNull_count() < chunk.getNum_values());
        range = range.plus(new ColumnRange(
                values.map(known -> bound(known.getMin_value(), false)),
                values.map(known -> bound(known.getMax_value(), true)),
                chunk.getNum_values(),
                stored.getNull_count(),
                0,
                0));
    }

    private Bound bound(byte[] stored, boolean upper) {
        Slice bytes = wrappedBuffer(stored);
        return switch (type.kind()) {
            case STRING, BYTES -> text(bytes, upper);
            case DECIMAL -> new Bound.Exact(new BigDecimal(new BigInteger(stored), type.scale()));
            case BOOLEAN -> Bound.Exact.of(stored[0]);
            default -> Bound.Exact.of(stored.length == Integer.BYTES ? bytes.getInt(0) : bytes.getLong(0));
        };
    }
}
