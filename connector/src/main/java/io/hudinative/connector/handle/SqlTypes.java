/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MILLIS;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.Fixed12BlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Converts between the types that users see and those of the other modules. The reader and the pruners hold every
 * timestamp without a zone, in UTC. A catalog may show those that stand for instants with a time zone.
 *
 * @param zoned whether instants are shown as {@code timestamp with time zone}
 * @param keepsCase whether the fields of rows keep their capitals, so that a copy of a table has the same fields in Spark
 */
public record SqlTypes(boolean zoned, boolean keepsCase) {
    // Each split converts its join's filter anew, so a long list of values is replaced with their span.
    private static final int MAX_NARROWED_RANGES = 1000;

    public Type of(HudiColumnHandle column) {
        if (column.widened()) {
            return BIGINT;
        }
        if (column.hidden().isPresent()) {
            return column.trinoType();
        }
        return TrinoTypes.of(column.column().type(), zoned ? SqlTypes::zonedLeaf : TrinoTypes::of, keepsCase);
    }

    public boolean converts(HudiColumnHandle column) {
        return column.widened() || addsZone(column);
    }

    public boolean addsZone(HudiColumnHandle column) {
        return zoned && holdsInstants(column.column().type());
    }

    /** @param comments holds the metastore's comments by column name. They win over those in the table's schema */
    public ColumnMetadata metadata(HudiColumnHandle column, Map<String, String> comments) {
        return ColumnMetadata.builder()
                .setName(column.toString())
                .setType(of(column))
                .setComment(Optional.ofNullable(comments.get(column.toString()))
                        .or(column.column().root()::comment))
                .setHidden(column.hidden().isPresent())
                .build();
    }

    /** Converts values from the reader's type to the one that users see. */
    public Block convert(HudiColumnHandle column, Block values) {
        if (column.widened()) {
            return Blocks.asBigint(values);
        }
        return addsZone(column)
                ? mapInstants(column.column().type(), values, SqlTypes::zonedType, SqlTypes::zonedInstants)
                : values;
    }

    /** The inverse of {@link #convert}, for the values of a write. */
    public Block forWriter(ColumnReference column, Block values) {
        return zoned ? mapInstants(column.type(), values, TrinoTypes::of, SqlTypes::plainInstants) : values;
    }

    /** The optimizer counts a timestamp in microseconds, but one with a time zone in milliseconds. */
    public ColumnStatistics withZone(HudiColumnHandle column, ColumnStatistics statistics) {
        return addsZone(column)
                ? new ColumnStatistics(
                        statistics.getNullsFraction(),
                        statistics.getDistinctValuesCount(),
                        statistics.getDataSize(),
                        statistics
                                .getRange()
                                .map(micros -> new DoubleRange(
                                        Math.floor(micros.getMin() / 1000), Math.floor(micros.getMax() / 1000))))
                : statistics;
    }

    /** Converts a domain from the type that users see to the reader's. */
    static Domain forReader(HudiColumnHandle column, Domain domain) {
        if (column.widened()) {
            return narrowed(domain.simplify(MAX_NARROWED_RANGES));
        }
        if (!(domain.getType() instanceof TimestampWithTimeZoneType)) {
            return domain;
        }
        Type type = column.trinoType();
        List<Range> ranges = new ArrayList<>();
        for (Range range : domain.getValues().getRanges().getOrderedRanges()) {
            long low = range.getLowValue()
                    .map(value -> micros(new NullableValue(domain.getType(), value)))
                    .orElse(Long.MIN_VALUE);
            long high = range.getHighValue()
                    .map(value -> micros(new NullableValue(domain.getType(), value)))
                    .orElse(Long.MAX_VALUE);
            Range from = low == Long.MIN_VALUE
                    ? Range.all(type)
                    : range.isLowInclusive() ? Range.greaterThanOrEqual(type, low) : Range.greaterThan(type, low);
            Range to = high == Long.MAX_VALUE
                    ? Range.all(type)
                    : range.isHighInclusive() ? Range.lessThanOrEqual(type, high) : Range.lessThan(type, high);
            from.intersect(to).ifPresent(ranges::add);
        }
        return Domain.create(
                ranges.isEmpty() ? ValueSet.none(type) : ValueSet.ofRanges(ranges), domain.isNullAllowed());
    }

    private static Domain narrowed(Domain bigints) {
        List<Range> ranges = new ArrayList<>();
        Range integers = Range.range(BIGINT, (long) Integer.MIN_VALUE, true, (long) Integer.MAX_VALUE, true);
        for (Range wide : bigints.getValues().getRanges().getOrderedRanges()) {
            wide.intersect(integers)
                    .ifPresent(range -> ranges.add(Range.range(
                            IntegerType.INTEGER,
                            range.getLowBoundedValue(),
                            range.isLowInclusive(),
                            range.getHighBoundedValue(),
                            range.isHighInclusive())));
        }
        return Domain.create(
                ranges.isEmpty() ? ValueSet.none(IntegerType.INTEGER) : ValueSet.ofRanges(ranges),
                bigints.isNullAllowed());
    }

    /** Returns a value of {@code timestamp with time zone} as whole microseconds since 1970. */
    public static long micros(NullableValue instant) {
        return instant.getValue() instanceof LongTimestampWithTimeZone precise
                ? 1000 * precise.getEpochMillis() + precise.getPicosOfMilli() / Timestamps.PICOSECONDS_PER_MICROSECOND
                : 1000 * DateTimeEncoding.unpackMillisUtc((long) instant.getValue());
    }

    private static boolean holdsInstants(HudiType type) {
        return switch (type.kind()) {
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS -> true;
            case STRUCT, LIST, MAP -> type.fields().stream().anyMatch(field -> holdsInstants(field.type()));
            default -> false;
        };
    }

    private static Type zonedType(HudiType type) {
        return TrinoTypes.of(type, SqlTypes::zonedLeaf, false);
    }

    private static Type zonedLeaf(HudiType leaf) {
        return switch (leaf.kind()) {
            case TIMESTAMP_MILLIS -> TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
            case TIMESTAMP_MICROS -> TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
            default -> TrinoTypes.of(leaf);
        };
    }

    private static Block mapInstants(
            HudiType type,
            Block values,
            Function<HudiType, Type> target,
            BiFunction<TimestampWithTimeZoneType, Block, Block> instants) {
        if (!holdsInstants(type)) {
            return values;
        }
        BiFunction<Integer, Block, Block> child =
                (index, block) -> mapInstants(type.child(index), block, target, instants);
        return switch (type.kind()) {
            case LIST -> Blocks.withElements(values, elements -> child.apply(0, elements));
            case MAP ->
                Blocks.withEntries(
                        values,
                        (MapType) target.apply(type),
                        keys -> child.apply(0, keys),
                        entries -> child.apply(1, entries));
            case STRUCT -> {
                List<Block> fields = RowBlock.getRowFieldsFromBlock(values);
                Block[] converted = IntStream.range(0, fields.size())
                        .mapToObj(field -> child.apply(field, fields.get(field)))
                        .toArray(Block[]::new);
                yield Blocks.withNullsOf(values, RowBlock.fromFieldBlocks(values.getPositionCount(), converted));
            }
            default -> instants.apply((TimestampWithTimeZoneType) zonedType(type), values);
        };
    }

    private static Block plainInstants(TimestampWithTimeZoneType type, Block values) {
        BlockBuilder out = TimestampType.TIMESTAMP_MICROS.createBlockBuilder(null, values.getPositionCount());
        for (int position = 0; position < values.getPositionCount(); position++) {
            if (values.isNull(position)) {
                out.appendNull();
            } else {
                TimestampType.TIMESTAMP_MICROS.writeLong(
                        out, micros(NullableValue.of(type, TypeUtils.readNativeValue(type, values, position))));
            }
        }
        return out.build();
    }

    private static Block zonedInstants(TimestampWithTimeZoneType type, Block values) {
        BlockBuilder out = type.createBlockBuilder(null, values.getPositionCount());
        for (int position = 0; position < values.getPositionCount(); position++) {
            if (values.isNull(position)) {
                out.appendNull();
                continue;
            }
            long micros = TimestampType.TIMESTAMP_MICROS.getLong(values, position);
            long packed = inUtc(floorDiv(micros, 1000));
            if (out instanceof Fixed12BlockBuilder precise) {
                precise.writeFixed12(packed, floorMod(micros, 1000) * Timestamps.PICOSECONDS_PER_MICROSECOND);
            } else {
                type.writeLong(out, packed);
            }
        }
        return out.build();
    }

    private static long inUtc(long millis) {
        try {
            return DateTimeEncoding.packDateTimeWithZone(millis, TimeZoneKey.UTC_KEY);
        } catch (IllegalArgumentException _) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The table holds a timestamp more than 71,000 years from 1970, which a timestamp with time zone cannot hold. A catalog with hudi.zoned-timestamps=false reads it");
        }
    }
}
