/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.schema;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MILLIS;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.parquet.ParquetSchema;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.AvroTypes;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.util.internal.Accessor;

/** Spells a table's columns as the Avro schema that Spark would give them. */
public final class AvroColumns {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_]*");

    private AvroColumns() {}

    public static String ofNewTable(String table, List<HudiField> columns) {
        String name = table.replaceAll("^\\d|\\W", "__");
        return of(Schema.createRecord(name + "_record", null, "hoodie." + name, false, List.of()), columns);
    }

    /** @param before the present schema, whose name stays, as do the types of the columns that have not changed */
    public static String of(Schema before, List<HudiField> columns) {
        List<Schema.Field> fields = columns.stream()
                .map(column -> {
                    Schema.Field old = before.getField(column.name());
                    return field(
                            column,
                            old != null && isSame(old.schema(), column)
                                    ? old.schema()
                                    : schema(column, before.getFullName()));
                })
                .toList();
        return Schema.createRecord(before.getName(), before.getDoc(), before.getNamespace(), false, fields)
                .toString();
    }

    private static boolean isSame(Schema schema, HudiField column) {
        return schema(HudiField.of(column.name(), AvroTypes.of(schema), schema.isNullable()), "any")
                .equals(schema(column, "any"));
    }

    private static Schema.Field field(HudiField field, Schema schema) {
        if (!NAME.matcher(field.name()).matches()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Hudi cannot store the name '%s'. A column or field has a name of letters, digits and underscores, which does not begin with a digit"
                            .formatted(field.name()));
        }
        String comment = field.comment().orElse(null);
        if (field.defaultValue().isPresent()) {
            return Accessor.createField(
                    field.name(),
                    schema,
                    comment,
                    Json.parse(utf8Slice(field.defaultValue().get()), JsonNode.class),
                    false,
                    Schema.Field.Order.ASCENDING);
        }
        boolean nullFirst = schema.isUnion() && schema.getTypes().getFirst().isNullable();
        return new Schema.Field(field.name(), schema, comment, nullFirst ? JsonProperties.NULL_VALUE : null);
    }

    private static Schema schema(HudiField field, String namespace) {
        Schema value = schema(field.type(), field.name(), namespace);
        Schema none = Schema.create(Schema.Type.NULL);
        // A default is of the union's first branch.
        return !field.nullable()
                ? value
                : field.defaultValue().isPresent() ? Schema.createUnion(value, none) : Schema.createUnion(none, value);
    }

    private static Schema schema(HudiType type, String column, String namespace) {
        // The field's own name is checked apart, with a better message.
        String name = NAME.matcher(column).matches() ? column : "field";
        Schema number = Schema.create(Schema.Type.LONG);
        return switch (type.kind()) {
            case BOOLEAN, INT, LONG, FLOAT, DOUBLE, STRING, BYTES ->
                Schema.create(Schema.Type.valueOf(type.kind().name()));
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP_MILLIS -> LogicalTypes.timestampMillis().addToSchema(number);
            case TIMESTAMP_MICROS -> LogicalTypes.timestampMicros().addToSchema(number);
            case LOCAL_TIMESTAMP_MILLIS -> LogicalTypes.localTimestampMillis().addToSchema(number);
            case LOCAL_TIMESTAMP_MICROS -> LogicalTypes.localTimestampMicros().addToSchema(number);
            case DECIMAL ->
                LogicalTypes.decimal(type.precision(), type.scale())
                        .addToSchema(Schema.createFixed(
                                "fixed", null, namespace + "." + name, ParquetSchema.decimalBytes(type.precision())));
            case LIST -> Schema.createArray(schema(type.fields().getFirst().withName(name), namespace));
            case MAP -> Schema.createMap(schema(type.fields().getLast().withName(name), namespace));
            // Avro takes a record that is named like a primitive type for that type.
            case STRUCT ->
                Schema.createRecord(
                        name.matches("null|boolean|int|long|float|double|bytes|string") ? name + "_" : name,
                        null,
                        namespace,
                        false,
                        type.fields().stream()
                                .map(field -> field(field, schema(field, namespace + "." + name)))
                                .toList());
            default ->
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Cannot write column %s, which has the Hudi type %s"
                                .formatted(column, type.kind().name().toLowerCase(ENGLISH)));
        };
    }
}
