/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import io.hudinative.adapter.Engine;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.schema.MetaColumns;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.util.List;
import java.util.stream.Stream;

/** Gives the Hudi type of a column that a statement declares. */
public record DeclaredTypes(SqlTypes shown) {
    /** Returns the nearest type that Hudi has, to which Trino then converts the column. */
    public static Type nearest(Type type) {
        return switch (type) {
            case TinyintType _, SmallintType _ -> IntegerType.INTEGER;
            case CharType _, VarcharType _ -> VARCHAR;
            case TimestampType _ -> TimestampType.TIMESTAMP_MICROS;
            case TimestampWithTimeZoneType _ -> TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
            case ArrayType array -> new ArrayType(nearest(array.getElementType()));
            case MapType map ->
                new MapType(nearest(map.getKeyType()), nearest(map.getValueType()), TrinoTypes.operators());
            case RowType row ->
                RowType.from(row.getFields().stream()
                        .map(field -> new RowType.Field(field.getName(), nearest(field.getType())))
                        .toList());
            default -> type;
        };
    }

    public HudiField field(ColumnMetadata column) {
        return HudiField.of(column.getName(), of(column.getType(), column.getName()), column.isNullable())
                .withComment(Engine.comment(column));
    }

    public HudiType of(Type declared, String column) {
        Type type = nearest(declared);
        return switch (type) {
            case DecimalType decimal -> HudiType.decimal(decimal.getPrecision(), decimal.getScale());
            // Spark's TIMESTAMP is an instant, which the catalog shows with or without a zone.
            case TimestampType _ ->
                HudiType.of(shown.zoned() ? HudiType.Kind.LOCAL_TIMESTAMP_MICROS : HudiType.Kind.TIMESTAMP_MICROS);
            case TimestampWithTimeZoneType _ when shown.zoned() -> HudiType.of(HudiType.Kind.TIMESTAMP_MICROS);
            case TimestampWithTimeZoneType _ ->
                throw unsupported(type, column, "Cast it to timestamp, or set hudi.zoned-timestamps=true");
            case ArrayType array -> HudiType.list(of(array.getElementType(), column));
            case MapType map
            when map.getKeyType().equals(VARCHAR) -> HudiType.map(HudiType.STRING, of(map.getValueType(), column));
            case MapType _ -> throw unsupported(type, column, "The keys of a Hudi map are of type varchar");
            case RowType row -> struct(row, column);
            default ->
                Stream.of(
                                HudiType.Kind.BOOLEAN,
                                HudiType.Kind.INT,
                                HudiType.Kind.LONG,
                                HudiType.Kind.FLOAT,
                                HudiType.Kind.DOUBLE,
                                HudiType.Kind.STRING,
                                HudiType.Kind.BYTES,
                                HudiType.Kind.DATE)
                        .map(HudiType::of)
                        .filter(candidate -> TrinoTypes.of(candidate).equals(type))
                        .findFirst()
                        .orElseThrow(() -> unsupported(type, column, "Spark could not read it"));
        };
    }

    private HudiType struct(RowType row, String column) {
        List<HudiField> fields = row.getFields().stream()
                .map(field -> HudiField.of(
                        field.getName().orElseThrow(() -> unsupported(row, column, "Each field of a row needs a name")),
                        of(field.getType(), column)))
                .toList();
        if (fields.stream()
                        .map(field -> field.name().toLowerCase(ENGLISH))
                        .distinct()
                        .count()
                < fields.size()) {
            throw unsupported(row, column, "Two of its fields have the same name");
        }
        return HudiType.struct(fields);
    }

    private static TrinoException unsupported(Type type, String column, String reason) {
        return new TrinoException(
                NOT_SUPPORTED,
                "Unsupported type for column %s: %s. %s".formatted(column, type.getDisplayName(), reason));
    }

    /** Fails if storing a column would round its values, which a table may do and a materialized view may not. */
    public static void checkKeptExactly(ColumnMetadata column) {
        if (column.getType().getDisplayName().matches(".*timestamp\\(([7-9]|1\\d)\\).*")
                || MetaColumns.contains(column.getName())) {
            throw unsupported(
                    column.getType(),
                    column.getName(),
                    "Hudi keeps microseconds at most, and its own columns' names for itself");
        }
    }
}
