/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.type;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorDiv;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;

import com.google.common.primitives.Longs;
import io.hudinative.adapter.VariantValues;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Function;

/** The SQL type of each Hudi type, and its values as Trino holds them. */
public final class TrinoTypes {
    private static final TypeOperators OPERATORS = new TypeOperators();

    private TrinoTypes() {}

    public static TypeOperators operators() {
        return OPERATORS;
    }

    public static Type of(HudiType type) {
        return switch (type.kind()) {
            case BOOLEAN -> BooleanType.BOOLEAN;
            case INT -> INTEGER;
            case LONG -> BIGINT;
            case FLOAT -> REAL;
            case DOUBLE -> DoubleType.DOUBLE;
            case DECIMAL -> DecimalType.createDecimalType(type.precision(), type.scale());
            case STRING -> VARCHAR;
            case BYTES -> VARBINARY;
            case DATE -> DateType.DATE;
            case TIME_MILLIS -> TimeType.TIME_MILLIS;
            case TIME_MICROS -> TimeType.TIME_MICROS;
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS -> TimestampType.TIMESTAMP_MILLIS;
            case TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MICROS -> TimestampType.TIMESTAMP_MICROS;
            case VARIANT -> VariantValues.type();
            case VECTOR -> new ArrayType(type.child(0).kind() == HudiType.Kind.INT ? TINYINT : of(type.child(0)));
            case LIST, MAP, STRUCT -> of(type, TrinoTypes::of, false);
        };
    }

    /** @param leaves gives the type of whatever is no list, map or struct */
    public static Type of(HudiType type, Function<HudiType, Type> leaves, boolean keepCase) {
        return switch (type.kind()) {
            case LIST -> new ArrayType(of(type.child(0), leaves, keepCase));
            case MAP ->
                new MapType(of(type.child(0), leaves, keepCase), of(type.child(1), leaves, keepCase), OPERATORS);
            case STRUCT ->
                RowType.from(type.fields().stream()
                        .map(field -> RowType.field(
                                keepCase ? field.name() : field.name().toLowerCase(ENGLISH),
                                of(field.type(), leaves, keepCase)))
                        .toList());
            default -> leaves.apply(type);
        };
    }

    /** Trino holds timestamps in microseconds and times in picoseconds, whatever their precision. */
    public static long unitsPerStoredUnit(HudiType.Kind kind) {
        return switch (kind) {
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS -> Timestamps.MICROSECONDS_PER_MILLISECOND;
            case TIME_MILLIS -> Timestamps.PICOSECONDS_PER_MILLISECOND;
            case TIME_MICROS -> Timestamps.PICOSECONDS_PER_MICROSECOND;
            default -> 1;
        };
    }

    /** The value that a partition path or a promoted string spells, if the text is one of this type. */
    public static Optional<NullableValue> parse(HudiType type, String text) {
        Type trinoType = of(type);
        try {
            return Optional.ofNullable(
                    switch (type.kind()) {
                        case STRING, BYTES -> NullableValue.of(trinoType, utf8Slice(text));
                        case BOOLEAN ->
                            text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")
                                    ? NullableValue.of(trinoType, Boolean.parseBoolean(text))
                                    : null;
                        case INT -> NullableValue.of(trinoType, (long) Integer.parseInt(text));
                        case LONG -> NullableValue.of(trinoType, Long.parseLong(text));
                        case FLOAT -> NullableValue.of(trinoType, (long) Float.floatToIntBits(Float.parseFloat(text)));
                        case DOUBLE -> NullableValue.of(trinoType, Double.parseDouble(text));
                        case DECIMAL -> decimal((DecimalType) trinoType, new BigDecimal(text));
                        case DATE ->
                            NullableValue.of(trinoType, LocalDate.parse(text).toEpochDay());
                        case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS ->
                            NullableValue.of(trinoType, floorDiv(timestampMicros(text, 1000), 1000) * 1000);
                        case TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MICROS ->
                            NullableValue.of(trinoType, timestampMicros(text, 1));
                        default -> null;
                    });
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException _) {
            return Optional.empty();
        }
    }

    /** Rounds half up to the type's scale. */
    public static NullableValue decimal(DecimalType type, BigDecimal value) {
        // Checked before rescaling, which would expand an exponent such as 1e999999999.
        if (value.signum() != 0
                && (value.precision() - (long) value.scale() > type.getPrecision() - type.getScale()
                        || value.scale() > 1000)) {
            throw new ArithmeticException("%s does not fit %s".formatted(value, type));
        }
        BigInteger unscaled = (value.signum() == 0 ? BigDecimal.ZERO : value)
                .setScale(type.getScale(), RoundingMode.HALF_UP)
                .unscaledValue();
        if (Decimals.overflows(unscaled, type.getPrecision())) {
            throw new ArithmeticException("%s does not fit %s".formatted(value, type));
        }
        return type.isShort()
                ? NullableValue.of(type, unscaled.longValueExact())
                : NullableValue.of(type, Int128.valueOf(unscaled));
    }

    private static long timestampMicros(String text, long microsPerUnit) {
        Long raw = Longs.tryParse(text);
        if (raw != null) {
            return Math.multiplyExact(raw, microsPerUnit);
        }
        return ChronoUnit.MICROS.between(
                Instant.EPOCH,
                LocalDateTime.parse(text.replace(' ', 'T').replace("Z", "")).toInstant(UTC));
    }
}
