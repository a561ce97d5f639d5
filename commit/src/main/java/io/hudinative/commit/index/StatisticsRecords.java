/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.commit.index.MetadataRecords.present;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MILLIS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.airlift.slice.Slice;
import io.hudinative.commit.file.Bound;
import io.hudinative.commit.file.ColumnRange;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.properties.TableProperties;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.io.Encoder;

/**
 * Converts between ranges and the records of the column and partition statistics.
 *
 * @param typed whether the index is of version 2, whose records name their values' type. Version 1 tells it by the wrapper around a value
 */
public record StatisticsRecords(boolean typed) {
    // Version 1 stores every decimal at this scale, with at most 30 digits.
    private static final int DECIMAL_SCALE = 15;

    /** The records that wrap a bound, each with its branch of the union. */
    private enum Wrapper {
        BOOLEAN(1),
        INT(2),
        LONG(3),
        FLOAT(4),
        DOUBLE(5),
        BYTES(6),
        STRING(7),
        DATE(8),
        DECIMAL(9);

        private final int branch;

        Wrapper(int branch) {
            this.branch = branch;
        }
    }

    public static StatisticsRecords of(MetadataTable metadata, String index, TableProperties properties) {
        return new StatisticsRecords(metadata.definition(index)
                .or(() -> metadata.definition(ColumnStatsIndex.PARTITION))
                .map(definition -> definition.version().equals("V2"))
                .orElse(properties.version() >= 9));
    }

    public boolean supports(HudiType type) {
        return !type.nested()
                && type.kind() != HudiType.Kind.TIME_MILLIS
                && type.kind() != HudiType.Kind.TIME_MICROS
                && (typed
                        || type.kind() != HudiType.Kind.DECIMAL
                        || (type.scale() <= DECIMAL_SCALE && type.precision() - type.scale() <= DECIMAL_SCALE));
    }

    public Slice ofFile(String fileName, ColumnReference column, ColumnRange range) {
        return encode(MetadataRecords.Kind.COLUMN_STATS, fileName, column, range, true);
    }

    /** @param tight whether the record replaces older records of its key. If not, readers add it to them */
    public Slice ofPartition(String partition, ColumnReference column, ColumnRange range, boolean tight) {
        return encode(MetadataRecords.Kind.PARTITION_STATS, partition, column, range, tight);
    }

    private Slice encode(
            MetadataRecords.Kind kind, String name, ColumnReference column, ColumnRange range, boolean tight) {
        HudiType type = column.type();
        return MetadataRecords.encode(kind, out -> {
            present(out).writeString(name);
            present(out).writeString(column.dottedName());
            for (Optional<Bound> bound : List.of(range.min(), range.max())) {
                out.writeIndex(bound.isEmpty() ? 0 : wrapper(type).branch);
                if (bound.isPresent()) {
                    write(type, bound.get(), out);
                }
            }
            for (long count : List.of(range.values(), range.nulls(), range.storedBytes(), range.rawBytes())) {
                present(out).writeLong(count);
            }
            // The record is not deleted.
            out.writeBoolean(false);
            out.writeBoolean(tight);
            out.writeIndex(typed ? 1 : 0);
            if (typed) {
                out.writeInt(typeNumber(type));
                out.writeIndex(type.kind() == HudiType.Kind.DECIMAL ? 1 : 0);
                if (type.kind() == HudiType.Kind.DECIMAL) {
                    out.writeString(type.precision() + "," + type.scale());
                }
            }
        });
    }

    private void write(HudiType type, Bound bound, Encoder out) throws IOException {
        Wrapper wrapper = wrapper(type);
        switch (bound) {
            case Bound.Bytes(String latin1) -> out.writeBytes(latin1.getBytes(ISO_8859_1));
            case Bound.Floating(double value) when wrapper == Wrapper.FLOAT -> out.writeFloat((float) value);
            case Bound.Floating(double value) -> out.writeDouble(value);
            case Bound.Exact(BigDecimal value) when wrapper == Wrapper.BOOLEAN -> out.writeBoolean(value.signum() != 0);
            case Bound.Exact(BigDecimal value)
            when type.kind() == HudiType.Kind.DECIMAL ->
                out.writeBytes(value.setScale(typed ? type.scale() : DECIMAL_SCALE, RoundingMode.UNNECESSARY)
                        .unscaledValue()
                        .toByteArray());
            case Bound.Exact(BigDecimal value) -> out.writeLong(value.longValueExact());
        }
    }

    private Wrapper wrapper(HudiType type) {
        return switch (type.kind()) {
            case BOOLEAN, INT, FLOAT, DOUBLE, BYTES, STRING ->
                Wrapper.valueOf(type.kind().name());
            case DATE -> typed ? Wrapper.INT : Wrapper.DATE;
            case DECIMAL -> typed ? Wrapper.BYTES : Wrapper.DECIMAL;
            default -> Wrapper.LONG;
        };
    }

    /** Returns the number of Hudi's {@code ValueType}. */
    private static int typeNumber(HudiType type) {
        return switch (type.kind()) {
            case BOOLEAN -> 2;
            case INT -> 3;
            case LONG -> 4;
            case FLOAT -> 5;
            case DOUBLE -> 6;
            case STRING -> 7;
            case BYTES -> 8;
            case DECIMAL -> 10;
            case DATE -> 12;
            case TIMESTAMP_MILLIS -> 15;
            case TIMESTAMP_MICROS -> 16;
            case LOCAL_TIMESTAMP_MILLIS -> 18;
            case LOCAL_TIMESTAMP_MICROS -> 19;
            default -> throw new IllegalArgumentException("no statistics for " + type);
        };
    }

    /** Decodes a file's statistics, whoever wrote them. What Hudi is known to get wrong becomes {@link #unknown}. */
    ColumnRange decode(HudiType type, AvroValue statistics) {
        long values = statistics.field("valueCount").asLong(-1);
        long nulls = statistics.field("nullCount").asLong(-1);
        Optional<Bound> min = bound(type, statistics, statistics.field("minValue"));
        Optional<Bound> max = bound(type, statistics, statistics.field("maxValue"));
        boolean ours = statistics.field("isTightBound").isTrue();
        // Hudi records long text as all null, and a range with a NaN as one from zero to zero.
        boolean allNull = values == nulls
                && (ours
                        || values == 0
                        || !Set.of(HudiType.Kind.STRING, HudiType.Kind.BYTES).contains(type.kind()));
        boolean bounded = min.isPresent()
                && max.isPresent()
                && (ours || !List.of(min.get(), max.get()).contains(new Bound.Floating(0)));
        if (values < 0 || nulls < 0 || !(allNull || bounded)) {
            return unknown(type);
        }
        return new ColumnRange(
                min.filter(_ -> bounded),
                max.filter(_ -> bounded),
                values,
                nulls,
                statistics.field("totalSize").asLong(0),
                statistics.field("totalUncompressedSize").asLong(0));
    }

    private Optional<Bound> bound(HudiType type, AvroValue statistics, AvroValue wrapper) {
        AvroValue valueType = statistics.field("valueType");
        boolean decimal = type.kind() == HudiType.Kind.DECIMAL;
        // A column that was widened has other wrappers in its older files.
        if (!wrapper.schema().getName().equalsIgnoreCase(wrapper(type) + "Wrapper")
                || (typed && valueType.field("typeOrdinal").asLong(0) != typeNumber(type))
                || (typed
                        && decimal
                        && !valueType.field("additionalInfo").asString("").endsWith("," + type.scale()))) {
            return Optional.empty();
        }
        AvroValue value = wrapper.field("value");
        return Optional.of(
                switch (type.kind()) {
                    case BOOLEAN -> Bound.Exact.of(value.isTrue() ? 1 : 0);
                    case FLOAT ->
                        new Bound.Floating(Float.intBitsToFloat(value.cursor().readLittleEndianInt()));
                    case DOUBLE ->
                        new Bound.Floating(
                                Double.longBitsToDouble(value.cursor().readLittleEndianLong()));
                    case STRING, BYTES -> Bound.Bytes.of(value.asSlice());
                    case DECIMAL ->
                        new Bound.Exact(new BigDecimal(
                                new BigInteger(value.asSlice().getBytes()), typed ? type.scale() : DECIMAL_SCALE));
                    default -> Bound.Exact.of(value.asLong());
                });
    }

    /**
     * Returns a range that no filter rules out. Spark skips a partition whose statistics are absent or have no bounds,
     * so "unknown" has to be spelled as a null and the widest bounds that Spark can convert.
     */
    static ColumnRange unknown(HudiType type) {
        List<Bound> bounds = switch (type.kind()) {
            case BOOLEAN -> List.of(Bound.Exact.of(0), Bound.Exact.of(1));
            case INT -> List.of(Bound.Exact.of(Integer.MIN_VALUE), Bound.Exact.of(Integer.MAX_VALUE));
            case LONG -> List.of(Bound.Exact.of(Long.MIN_VALUE), Bound.Exact.of(Long.MAX_VALUE));
            case FLOAT, DOUBLE -> List.of(new Bound.Floating(Double.NEGATIVE_INFINITY), new Bound.Floating(Double.NaN));
            case STRING, BYTES ->
                List.of(
                        new Bound.Bytes(""),
                        type.kind() == HudiType.Kind.BYTES
                                ? new Bound.Bytes(Character.toString(0xFF).repeat(64))
                                : Bound.Bytes.of(utf8Slice(Character.toString(Character.MAX_CODE_POINT)
                                        .repeat(16))));
            default -> {
                BigDecimal most = switch (type.kind()) {
                    case DECIMAL ->
                        new BigDecimal(BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE), type.scale());
                    // These are about 27,000 years in days, milliseconds and microseconds.
                    case DATE -> BigDecimal.TEN.pow(7);
                    default -> BigDecimal.TEN.pow(type.kind().millisTimestamp() ? 15 : 18);
                };
                yield List.of(new Bound.Exact(most.negate()), new Bound.Exact(most));
            }
        };
        return new ColumnRange(Optional.of(bounds.getFirst()), Optional.of(bounds.getLast()), 2, 1, 0, 0);
    }
}
