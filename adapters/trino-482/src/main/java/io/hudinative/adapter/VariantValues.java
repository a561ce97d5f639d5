/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.util.Comparator.comparing;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.type.VariantType;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Builds variants from their stored form: metadata and a value, parts of which may be shredded into typed columns. */
public final class VariantValues {
    private VariantValues() {}

    public static Type type() {
        return VariantType.VARIANT;
    }

    /**
     * Writes one variant. Malformed bytes cause an {@link IllegalArgumentException} or a similar one.
     *
     * @param shape is the stored row's type. A timestamp with a zone in it stands for a plain one in UTC
     */
    public static void write(RowType shape, SqlRow stored, BlockBuilder out) {
        Block metadata = stored.getRawFieldBlock(indexOf(shape, "metadata"));
        Metadata names = Metadata.from(VARBINARY.getSlice(metadata, stored.getRawIndex()));
        VariantType.VARIANT.writeObject(out, assemble(names, shape, stored).orElse(Variant.NULL_VALUE));
    }

    /** Joins the typed and the untyped part of a value. The result is empty for a field that an object lacks. */
    private static Optional<Variant> assemble(Metadata names, RowType group, SqlRow row) {
        int position = row.getRawIndex();
        int typed = indexOf(group, "typed_value");
        Optional<Variant> untyped = present(row, indexOf(group, "value"))
                .map(block -> Variant.from(names, VARBINARY.getSlice(block, position)));
        return present(row, typed)
                .map(block -> typed(names, group.getFields().get(typed).getType(), block, position, untyped))
                .or(() -> untyped);
    }

    private static Variant typed(Metadata names, Type type, Block block, int position, Optional<Variant> remainder) {
        return switch (type) {
            case BooleanType _ -> Variant.ofBoolean(type.getBoolean(block, position));
            case IntegerType integer -> Variant.ofInt(integer.getInt(block, position));
            case BigintType _ -> Variant.ofLong(type.getLong(block, position));
            case RealType real -> Variant.ofFloat(real.getFloat(block, position));
            case DoubleType _ -> Variant.ofDouble(type.getDouble(block, position));
            case DecimalType decimal -> Variant.ofDecimal(Decimals.readBigDecimal(decimal, block, position));
            case VarcharType _ -> Variant.ofString(type.getSlice(block, position));
            case VarbinaryType _ -> Variant.ofBinary(type.getSlice(block, position));
            case DateType date -> Variant.ofDate(date.getInt(block, position));
            case TimeType _ ->
                Variant.ofTimeMicrosNtz(type.getLong(block, position) / Timestamps.PICOSECONDS_PER_MICROSECOND);
            case TimestampWithTimeZoneType _ ->
                Variant.ofTimestampMicrosUtc(TimestampType.TIMESTAMP_MICROS.getLong(block, position));
            case TimestampType _ -> Variant.ofTimestampMicrosNtz(type.getLong(block, position));
            case ArrayType array -> {
                Block items = array.getObject(block, position);
                yield Variant.ofArray(IntStream.range(0, items.getPositionCount())
                        .mapToObj(item -> shredded(names, array.getElementType(), items, item)
                                .orElse(Variant.NULL_VALUE))
                        .toList());
            }
            case RowType object -> {
                Map<Slice, Variant> fields = new HashMap<>();
                remainder.ifPresent(
                        rest -> Streams.forEachPair(rest.objectFieldNames(), rest.objectValues(), fields::put));
                SqlRow row = object.getObject(block, position);
                for (int index = 0; index < row.getFieldCount(); index++) {
                    RowType.Field field = object.getFields().get(index);
                    shredded(names, field.getType(), row.getRawFieldBlock(index), row.getRawIndex())
                            .ifPresent(value ->
                                    fields.put(spelling(names, field.getName().orElseThrow()), value));
                }
                yield Variant.ofObject(fields);
            }
            default -> throw new IllegalArgumentException("it is shredded into a type that variants lack");
        };
    }

    private static Optional<Variant> shredded(Metadata names, Type type, Block block, int position) {
        if (!(type instanceof RowType group)) {
            throw new IllegalArgumentException("a shredded field is not a struct");
        }
        return block.isNull(position) ? Optional.empty() : assemble(names, group, group.getObject(block, position));
    }

    /** Trino lower-cases Parquet's field names; the variant's own dictionary has them as written. */
    private static Slice spelling(Metadata names, String name) {
        return IntStream.range(0, names.dictionarySize())
                .mapToObj(names::get)
                .filter(candidate -> candidate.toStringUtf8().equalsIgnoreCase(name))
                .max(comparing(candidate -> candidate.toStringUtf8().equals(name)))
                .orElse(utf8Slice(name));
    }

    private static Optional<Block> present(SqlRow row, int index) {
        return index < 0
                ? Optional.empty()
                : Optional.of(row.getRawFieldBlock(index)).filter(block -> !block.isNull(row.getRawIndex()));
    }

    private static int indexOf(RowType struct, String name) {
        return Iterables.indexOf(
                struct.getFields(), field -> name.equals(field.getName().orElseThrow()));
    }
}
