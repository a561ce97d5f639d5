/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.type.EpochUnits;
import io.hudinative.format.type.HudiType;
import jakarta.annotation.Nullable;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/** Decodes one column's statistics, and drops those that some release of Hudi is known to get wrong. */
record StatisticsDecoder(HudiType type, boolean trustMillis) {
    // Before 1900 a file's statistics may be in the hybrid calendar, while its rows are read in the Gregorian one.
    private static final long FIRST_TRUSTED_DAY = LocalDate.of(1900, 1, 2).toEpochDay();
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int FIRST_BYTE_PAST_SURROGATES = 0xED;

    // The codes of Hudi's ValueType, which statistics of version 2 carry.
    private static final int INT = 3;
    private static final int LONG = 4;
    private static final int DECIMAL = 10;
    private static final int DATE = 12;
    private static final Set<Long> MILLIS = Set.of(15L, 18L);
    private static final Set<Long> MICROS = Set.of(16L, 19L);

    /**
     * Whether bounds of this type can be relied on. Floating-point types are left out, as only some of their bounds
     * hold.
     */
    static boolean supports(HudiType type) {
        return switch (type.kind()) {
            case BOOLEAN, INT, LONG, DECIMAL, STRING, DATE -> true;
            default -> type.kind().timestamp();
        };
    }

    /** @param name the file or the partition that the range describes */
    record Named(String name, ValueRange range) {}

    /** A newer record replaces an older one only if it says that its bounds are tight. Null stands for none. */
    @Nullable
    Named merge(@Nullable Named older, AvroValue record) {
        AvroValue statistics = record.field("ColumnStatsMetadata");
        if (statistics.isNull() || statistics.field("isDeleted").isTrue()) {
            return null;
        }
        ValueRange newer = decode(statistics);
        boolean replaces = older == null || statistics.field("isTightBound").isTrue();
        return new Named(
                statistics.field("fileName").asString(""),
                replaces ? newer : older.range().widen(newer));
    }

    ValueRange decode(AvroValue statistics) {
        long valueCount = statistics.field("valueCount").asLong(-1);
        long nullCount = statistics.field("nullCount").asLong(-1);
        if (valueCount < 0 || nullCount < 0) {
            return ValueRange.UNKNOWN;
        }
        AvroValue min = statistics.field("minValue");
        AvroValue max = statistics.field("maxValue");

        Optional<ValueRange.Bounds> bounds =
                min.isNull() || max.isNull() ? Optional.empty() : bounds(min, max, statistics.field("valueType"));
        boolean exact =
                bounds.orElse(null) instanceof ValueRange.Numbers numbers && boundsAreExact(numbers, nullCount, max);
        // Hudi adds up duplicate records of a file. In a sum of n equal records, n divides all counts and sizes, so a
        // greatest common divisor of 1 proves that there was only one.
        long commonFactor = LongStream.of(
                        valueCount,
                        nullCount,
                        Math.max(0, statistics.field("totalSize").asLong(0)),
                        Math.max(0, statistics.field("totalUncompressedSize").asLong(0)))
                .reduce(0, LongMath::gcd);
        return new ValueRange(
                bounds,
                valueCount,
                nullCount,
                exact ? ValueRange.Precision.ALL : ValueRange.Precision.VALUE_COUNT,
                commonFactor == 1);
    }

    /**
     * Whether both bounds are values that occur in the file. Hudi takes a row group with only nulls to hold zeros, and
     * drops the microseconds of some timestamps.
     */
    private boolean boundsAreExact(ValueRange.Numbers bounds, long nullCount, AvroValue wrapper) {
        return (nullCount == 0 || (bounds.min() != 0 && bounds.max() != 0))
                && !type.kind().millisTimestamp()
                && !wrapper.schema().getName().equals("TimestampMicrosWrapper");
    }

    private Optional<ValueRange.Bounds> bounds(AvroValue min, AvroValue max, AvroValue valueType) {
        if (type.kind() == HudiType.Kind.STRING) {
            return text(min, valueType)
                    .flatMap(low -> text(max, valueType)
                            .filter(high -> low.compareTo(high) <= 0)
                            .map(high -> new ValueRange.Texts(low, high)));
        }
        if (type.kind().floating()) {
            return floating(min).flatMap(low -> floating(max).map(high -> new ValueRange.Doubles(low, high)));
        }
        OptionalLong low = number(min, valueType);
        OptionalLong high = number(max, valueType);
        // This maximum may have passed through a java.sql.Timestamp of whole milliseconds, so it is rounded up.
        if (high.isPresent()
                && max.schema().getName().equals("TimestampMicrosWrapper")
                && high.getAsLong() % 1000 == 0) {
            high = OptionalLong.of(high.getAsLong() + 999);
        }
        return low.isPresent() && high.isPresent() && low.getAsLong() <= high.getAsLong()
                ? Optional.of(new ValueRange.Numbers(low.getAsLong(), high.getAsLong()))
                : Optional.empty();
    }

    private Optional<Double> floating(AvroValue wrapper) {
        boolean single = type.kind() == HudiType.Kind.FLOAT;
        if (!wrapper.schema().getName().equals(single ? "FloatWrapper" : "DoubleWrapper")) {
            return Optional.empty();
        }
        ByteCursor value = wrapper.field("value").cursor();
        return Optional.of(
                single
                        ? Float.intBitsToFloat(value.readLittleEndianInt())
                        : Double.longBitsToDouble(value.readLittleEndianLong()));
    }

    /**
     * Decodes a bound of text, unless it has characters from U+E000 up. Hudi compares text in UTF-16 order, which
     * differs from SQL's for those.
     */
    private static Optional<Slice> text(AvroValue wrapper, AvroValue valueType) {
        if (!wrapper.schema().getName().equals("StringWrapper")
                || valueType.field("typeOrdinal").asLong(7) != 7) {
            return Optional.empty();
        }
        Slice text = wrapper.field("value").asSlice();
        for (int index = 0; index < text.length(); index++) {
            if (text.getUnsignedByte(index) > FIRST_BYTE_PAST_SURROGATES) {
                return Optional.empty();
            }
        }
        return Optional.of(text.copy());
    }

    /**
     * Decodes a bound as Trino holds the type. It is empty if it cannot be trusted, or if the file was written before
     * the column got its present type.
     */
    private OptionalLong number(AvroValue wrapper, AvroValue valueType) {
        String name = wrapper.schema().getName();
        boolean typed = !valueType.isNull();
        long code = valueType.field("typeOrdinal").asLong(0);
        boolean whole = name.equals("IntWrapper") || name.equals("LongWrapper");
        AvroValue value = wrapper.field("value");
        return switch (type.kind()) {
            case BOOLEAN ->
                name.equals("BooleanWrapper") ? OptionalLong.of(value.isTrue() ? 1 : 0) : OptionalLong.empty();
            case INT, LONG ->
                whole && (!typed || code == INT || code == LONG)
                        ? OptionalLong.of(value.asLong())
                        : OptionalLong.empty();
            // Hudi 0.15 rewraps a date as an int when it compacts the metadata table.
            case DATE ->
                (typed ? code == DATE && whole : name.endsWith("DateWrapper") || name.equals("IntWrapper"))
                        ? since(value.asLong(), FIRST_TRUSTED_DAY)
                        : OptionalLong.empty();
            case DECIMAL ->
                code == DECIMAL && name.equals("BytesWrapper")
                        ? unscaled(value.asSlice(), valueType)
                        : OptionalLong.empty();
            case TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MICROS -> {
                if (typed) {
                    yield MICROS.contains(code) && whole
                            ? since(value.asLong(), FIRST_TRUSTED_DAY * MICROS_PER_DAY)
                            : OptionalLong.empty();
                }
                // Version 1 does not name the unit, which is the file's. Only its size rules out the others.
                yield (name.equals("LongWrapper") || name.equals("TimestampMicrosWrapper"))
                                && value.asLong() / 1000 <= EpochUnits.MAX_MILLIS
                        ? since(value.asLong(), EpochUnits.MAX_MILLIS + 1)
                        : OptionalLong.empty();
            }
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS ->
                trustMillis && MILLIS.contains(code) && whole && EpochUnits.mayBeMillis(value.asLong())
                        ? since(value.asLong() * 1000, FIRST_TRUSTED_DAY * MICROS_PER_DAY)
                        : OptionalLong.empty();
            default -> OptionalLong.empty();
        };
    }

    private OptionalLong unscaled(Slice bytes, AvroValue valueType) {
        if (bytes.length() == 0
                || !valueType.field("additionalInfo").asString("").endsWith("," + type.scale())) {
            return OptionalLong.empty();
        }
        BigInteger value = new BigInteger(bytes.getBytes());
        return value.bitLength() < Long.SIZE - 1 ? OptionalLong.of(value.longValue()) : OptionalLong.empty();
    }

    private static OptionalLong since(long value, long firstTrusted) {
        return value >= firstTrusted ? OptionalLong.of(value) : OptionalLong.empty();
    }
}
