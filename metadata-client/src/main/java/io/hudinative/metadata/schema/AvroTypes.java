/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.HudiType.Kind;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/** Converts Avro schemas, in which Hudi records a table's columns, to {@link HudiType}. */
public final class AvroTypes {
    private static final int MAX_FIELDS = 100_000;

    private int fieldCount;

    private AvroTypes() {}

    public static HudiType of(Schema schema) {
        return new AvroTypes().convert(schema, 0);
    }

    /** Returns a union's branches other than null. Any other schema is its own only branch. */
    public static List<Schema> branches(Schema schema) {
        return (schema.isUnion() ? schema.getTypes() : List.of(schema))
                .stream().filter(branch -> branch.getType() != Schema.Type.NULL).toList();
    }

    private HudiType convert(Schema schema, int depth) {
        AvroSchemas.checkNesting(depth);
        // Named types that refer to each other twice over describe exponentially many fields.
        if (++fieldCount > MAX_FIELDS) {
            throw MalformedException.pastLimit("a schema has more than the limit of %s fields".formatted(MAX_FIELDS));
        }
        String logicalType = requireNonNullElse(schema.getProp("logicalType"), "");
        return switch (schema.getType()) {
            case BOOLEAN -> HudiType.of(Kind.BOOLEAN);
            case INT ->
                HudiType.of(
                        switch (logicalType) {
                            case "date" -> Kind.DATE;
                            case "time-millis" -> Kind.TIME_MILLIS;
                            default -> Kind.INT;
                        });
            case LONG ->
                HudiType.of(
                        switch (logicalType) {
                            case "time-micros" -> Kind.TIME_MICROS;
                            case "timestamp-millis" -> Kind.TIMESTAMP_MILLIS;
                            case "timestamp-micros" -> Kind.TIMESTAMP_MICROS;
                            case "local-timestamp-millis" -> Kind.LOCAL_TIMESTAMP_MILLIS;
                            case "local-timestamp-micros" -> Kind.LOCAL_TIMESTAMP_MICROS;
                            default -> Kind.LONG;
                        });
            case FLOAT -> HudiType.of(Kind.FLOAT);
            case DOUBLE -> HudiType.of(Kind.DOUBLE);
            case STRING, ENUM, NULL -> HudiType.STRING;
            case BYTES, FIXED ->
                switch (logicalType) {
                    case "decimal" -> HudiType.decimal(intProperty(schema, "precision"), intProperty(schema, "scale"));
                    case "vector" -> vector(schema);
                    default -> HudiType.of(Kind.BYTES);
                };
            case ARRAY -> new HudiType(Kind.LIST, 0, 0, List.of(child("element", schema.getElementType(), depth)));
            case MAP ->
                new HudiType(
                        Kind.MAP,
                        0,
                        0,
                        List.of(
                                HudiField.of("key", HudiType.STRING, false),
                                child("value", schema.getValueType(), depth)));
            case RECORD -> {
                List<HudiField> fields = schema.getFields().stream()
                        .map(field -> field(field, depth + 1))
                        .toList();
                if (fields.isEmpty()) {
                    throw new TrinoException(
                            NOT_SUPPORTED, "The Avro record %s has no fields".formatted(schema.getName()));
                }
                yield new HudiType(logicalType.equals("variant") ? Kind.VARIANT : Kind.STRUCT, 0, 0, fields);
            }
            case UNION -> union(branches(schema), depth);
        };
    }

    /** A real union is a struct with a field per branch, as Parquet's Avro writer stores it. */
    private HudiType union(List<Schema> branches, int depth) {
        if (branches.size() <= 1) {
            return branches.isEmpty() ? HudiType.STRING : convert(branches.getFirst(), depth);
        }
        return HudiType.struct(IntStream.range(0, branches.size())
                .mapToObj(index -> HudiField.of("member" + index, convert(branches.get(index), depth + 1)))
                .toList());
    }

    private HudiField child(String name, Schema schema, int parentDepth) {
        return HudiField.of(name, convert(schema, parentDepth + 1), schema.isNullable());
    }

    private HudiField field(Schema.Field field, int depth) {
        return new HudiField(
                field.name(),
                convert(field.schema(), depth),
                HudiField.NO_ID,
                field.schema().isNullable(),
                defaultValue(field),
                Optional.ofNullable(Strings.emptyToNull(field.doc())));
    }

    private static Optional<String> defaultValue(Schema.Field field) {
        JsonNode value = org.apache.avro.util.internal.Accessor.defaultValue(field);
        if (value == null || value.isNull()) {
            return Optional.empty();
        }
        // The default of a union is of its first branch.
        return Optional.of(
                branches(field.schema()).size() > 1 ? "{\"member0\":%s}".formatted(value) : value.toString());
    }

    private static HudiType vector(Schema schema) {
        String elementType = requireNonNullElse(schema.getProp("elementType"), "FLOAT");
        Kind element = switch (elementType.toUpperCase(ENGLISH)) {
            case "FLOAT" -> Kind.FLOAT;
            case "DOUBLE" -> Kind.DOUBLE;
            case "INT8" -> Kind.INT;
            default ->
                throw new TrinoException(NOT_SUPPORTED, "Hudi vectors of %s are not supported".formatted(elementType));
        };
        return new HudiType(
                Kind.VECTOR,
                intProperty(schema, "dimension"),
                0,
                List.of(HudiField.of("element", HudiType.of(element), false)));
    }

    private static int intProperty(Schema schema, String name) {
        return requireNonNullElse(Ints.tryParse(String.valueOf(schema.getObjectProp(name))), 0);
    }
}
