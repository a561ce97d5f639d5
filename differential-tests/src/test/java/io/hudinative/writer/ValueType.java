/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Table;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;

/**
 * A column type. Tests hold every value as a rank below {@link #RANKS}, and each type turns ranks into values of its
 * own in rising order. So a model can compare values, and promote them, without knowing their types.
 */
public enum ValueType {
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    DATE,
    TIMESTAMP;

    public static final int RANKS = 1000;
    /** The rank of the number 0. */
    public static final int ZERO = 500;

    // These prefixes are in UTF-8 order. Java's string order has the last two the other way round.
    private static final List<String> PREFIXES = List.of("A", "a", "ab", "k", "z", "\u00e9", "\uff5e", "\ud83d\ude00");
    private static final Schema DECIMAL_SCHEMA =
            LogicalTypes.decimal(10, 2).addToSchema(Schema.createFixed("amount", null, null, 5));
    private static final long MICROS_PER_RANK = 3_600_000_001L;

    Schema avroSchema() {
        return switch (this) {
            case INT -> Schema.create(Schema.Type.INT);
            case LONG -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case DECIMAL -> DECIMAL_SCHEMA;
            case STRING -> Schema.create(Schema.Type.STRING);
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP -> LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
        };
    }

    Comparable<?> avroValue(int rank) {
        int number = rank - ZERO;
        return switch (this) {
            case INT, DATE -> Integer.valueOf(number);
            case LONG -> Long.valueOf(number);
            case FLOAT -> Float.valueOf(number);
            case DOUBLE -> Double.valueOf(number);
            case DECIMAL ->
                (GenericData.Fixed) new Conversions.DecimalConversion()
                        .toFixed(BigDecimal.valueOf(number, 2), DECIMAL_SCHEMA, DECIMAL_SCHEMA.getLogicalType());
            case STRING -> new org.apache.avro.util.Utf8(text(rank));
            case TIMESTAMP -> Long.valueOf(number * MICROS_PER_RANK);
        };
    }

    public Type trinoType() {
        return switch (this) {
            case INT -> INTEGER;
            case LONG -> BIGINT;
            case FLOAT -> REAL;
            case DOUBLE -> DoubleType.DOUBLE;
            case DECIMAL -> DecimalType.createDecimalType(10, 2);
            case STRING -> VARCHAR;
            case DATE -> DateType.DATE;
            case TIMESTAMP -> TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
        };
    }

    /** Returns the value of this rank as Trino's SPI represents it. */
    public Comparable<?> trinoValue(int rank) {
        long number = rank - ZERO;
        return switch (this) {
            case INT, LONG, DECIMAL, DATE -> Long.valueOf(number);
            case FLOAT -> Long.valueOf(Float.floatToIntBits(number));
            case DOUBLE -> Double.valueOf(number);
            case STRING -> utf8Slice(text(rank));
            case TIMESTAMP ->
                LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                        Math.floorDiv(number * MICROS_PER_RANK, 1000),
                        Math.floorMod(number * MICROS_PER_RANK, 1000) * Timestamps.PICOSECONDS_PER_MICROSECOND,
                        TimeZoneKey.UTC_KEY);
        };
    }

    /** The text that SQL casts to the value. */
    public String sqlText(int rank) {
        int number = rank - ZERO;
        return switch (this) {
            case INT, LONG, FLOAT, DOUBLE -> Integer.toString(number);
            case DECIMAL -> BigDecimal.valueOf(number, 2).toPlainString();
            case STRING -> text(rank);
            case DATE -> LocalDate.ofEpochDay(number).toString();
            case TIMESTAMP ->
                LocalDate.EPOCH
                        .atStartOfDay()
                        .plus(number * MICROS_PER_RANK, ChronoUnit.MICROS)
                        .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                        .replace('T', ' ');
        };
    }

    private static String text(int rank) {
        return PREFIXES.get(rank * PREFIXES.size() / RANKS)
                + Integer.toString(RANKS + rank).substring(1);
    }

    /** The inverse of {@link #trinoValue}. */
    int rankOfTrino(Block block, int position) {
        return rank(
                Inverse.TRINO_VALUES, print((Comparable<?>) TypeUtils.readNativeValue(trinoType(), block, position)));
    }

    private static String print(Comparable<?> trinoValue) {
        return trinoValue instanceof Slice text ? text.toStringUtf8() : trinoValue.toString();
    }

    /** The inverse of {@link #avroValue}, given as that value prints itself. */
    int rankOfAvro(String printed) {
        return rank(Inverse.AVRO_VALUES, printed);
    }

    private int rank(Table<ValueType, String, Integer> ranks, String printed) {
        Integer rank = ranks.get(this, printed);
        checkArgument(rank != null, "%s is no %s that was ever written", printed, this);
        return rank;
    }

    private static final class Inverse {
        static final Table<ValueType, String, Integer> TRINO_VALUES = of((type, rank) -> print(type.trinoValue(rank)));
        static final Table<ValueType, String, Integer> AVRO_VALUES =
                of((type, rank) -> type.avroValue(rank).toString());

        private static Table<ValueType, String, Integer> of(BiFunction<ValueType, Integer, String> print) {
            ImmutableTable.Builder<ValueType, String, Integer> ranks = ImmutableTable.builder();
            for (ValueType type : values()) {
                IntStream.range(0, RANKS).forEach(rank -> ranks.put(type, print.apply(type, rank), rank));
            }
            return ranks.buildOrThrow();
        }
    }
}
