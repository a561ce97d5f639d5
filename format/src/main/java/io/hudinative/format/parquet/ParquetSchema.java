/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MILLIS;
import static java.util.Locale.ENGLISH;
import static java.util.function.Predicate.not;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.spi.TrinoException;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/**
 * The schema of a Parquet file that is to be written, as Hudi derives it from an Avro schema. Trino's own conversion
 * annotates integers, and Hudi then records no statistics for the file.
 *
 * @param leaves the type in which the values of each leaf column are handed to the writer
 */
public record ParquetSchema(MessageType message, Map<List<String>, Type> leaves) {
    /** @param type the columns that the Avro record describes, in its order */
    public static ParquetSchema of(Schema record, HudiType type) {
        Map<List<String>, Type> leaves = new HashMap<>();
        return new ParquetSchema(
                new MessageType(record.getFullName(), fields(List.of(), record, type, leaves)), leaves);
    }

    /** Returns the schema without some top-level columns. */
    ParquetSchema without(Set<String> columns) {
        return new ParquetSchema(
                new MessageType(
                        message.getName(),
                        message.getFields().stream()
                                .filter(field -> !columns.contains(field.getName()))
                                .toList()),
                Maps.filterKeys(leaves, path -> !columns.contains(path.getFirst())));
    }

    /**
     * Returns the schema with every timestamp marked as local. We hold instants without a zone, and Trino's writer takes
     * such values only for local timestamps. The stored numbers are the same.
     */
    MessageType withLocalTimestamps() {
        return new MessageType(
                message.getName(), withLocalTimestamps(message).asGroupType().getFields());
    }

    private static org.apache.parquet.schema.Type withLocalTimestamps(org.apache.parquet.schema.Type type) {
        if (!type.isPrimitive()) {
            return type.asGroupType()
                    .withNewFields(Lists.transform(type.asGroupType().getFields(), ParquetSchema::withLocalTimestamps));
        }
        return type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp
                ? type.asPrimitiveType()
                        .withLogicalTypeAnnotation(LogicalTypeAnnotation.timestampType(false, timestamp.getUnit()))
                : type;
    }

    /** Returns the schema as a footer holds it. Trino's conversion is not public, so this asks its writer. */
    List<SchemaElement> elements() throws IOException {
        Map<List<String>, Type> anyNumbers =
                Maps.transformValues(leaves, type -> type instanceof TimestampType ? BIGINT : type);
        ParquetWriter empty = new ParquetWriter(
                OutputStream.nullOutputStream(),
                message,
                anyNumbers,
                ParquetCalls.writerOptions().build(),
                CompressionCodec.UNCOMPRESSED,
                "",
                Optional.empty(),
                Optional.empty());
        empty.close();
        return empty.getFileMetaData().getSchema();
    }

    /** Returns the number of bytes that hold every decimal of the precision. */
    public static int decimalBytes(int precision) {
        return BigInteger.TEN.pow(precision).subtract(BigInteger.ONE).toByteArray().length;
    }

    private static List<org.apache.parquet.schema.Type> fields(
            List<String> parent, Schema record, HudiType type, Map<List<String>, Type> leaves) {
        return record.getFields().stream()
                .map(field -> convert(child(parent, field.name()), field.schema(), type.child(field.pos()), leaves))
                .toList();
    }

    private static org.apache.parquet.schema.Type convert(
            List<String> path, Schema declared, HudiType type, Map<List<String>, Type> leaves) {
        Repetition repetition = declared.isNullable() ? Repetition.OPTIONAL : Repetition.REQUIRED;
        List<Schema> branches = declared.isUnion()
                ? declared.getTypes().stream().filter(not(Schema::isNullable)).toList()
                : List.of(declared);
        if (branches.size() != 1) {
            throw unwritable(path, "union");
        }
        Schema schema = branches.getFirst();
        String name = path.getLast();
        return switch (type.kind()) {
            case STRUCT -> new GroupType(repetition, name, fields(path, schema, type, leaves));
            case LIST ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.listType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "list",
                                convert(
                                        child(child(path, "list"), "element"),
                                        schema.getElementType(),
                                        type.child(0),
                                        leaves)))
                        .named(name);
            case MAP ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.mapType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "key_value",
                                convert(
                                        child(child(path, "key_value"), "key"),
                                        Schema.create(Schema.Type.STRING),
                                        type.child(0),
                                        leaves),
                                convert(
                                        child(child(path, "key_value"), "value"),
                                        schema.getValueType(),
                                        type.child(1),
                                        leaves)))
                        .named(name);
            default -> {
                PrimitiveType leaf = leaf(path, repetition, schema, type).named(name);
                leaves.put(path, TrinoTypes.of(type));
                yield leaf;
            }
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> leaf(
            List<String> path, Repetition repetition, Schema schema, HudiType type) {
        Function<PrimitiveTypeName, Types.PrimitiveBuilder<PrimitiveType>> stored =
                name -> Types.primitive(name, repetition);
        if (type.kind() != HudiType.Kind.DECIMAL
                && Set.of(Schema.Type.ENUM, Schema.Type.FIXED, Schema.Type.NULL).contains(schema.getType())) {
            throw unwritable(
                    path,
                    type.kind() == HudiType.Kind.VECTOR
                            ? "vector"
                            : schema.getType().getName());
        }
        return switch (type.kind()) {
            case BOOLEAN -> stored.apply(PrimitiveTypeName.BOOLEAN);
            case INT -> stored.apply(PrimitiveTypeName.INT32);
            case LONG -> stored.apply(PrimitiveTypeName.INT64);
            case FLOAT -> stored.apply(PrimitiveTypeName.FLOAT);
            case DOUBLE -> stored.apply(PrimitiveTypeName.DOUBLE);
            case STRING -> stored.apply(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case BYTES -> stored.apply(PrimitiveTypeName.BINARY);
            case DATE -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
            case DECIMAL ->
                stored.apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                        .length(
                                schema.getType() == Schema.Type.FIXED
                                        ? schema.getFixedSize()
                                        : decimalBytes(type.precision()))
                        .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS ->
                stored.apply(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(
                                type.kind() == HudiType.Kind.TIMESTAMP_MILLIS
                                        || type.kind() == HudiType.Kind.TIMESTAMP_MICROS,
                                type.kind().millisTimestamp()
                                        ? LogicalTypeAnnotation.TimeUnit.MILLIS
                                        : LogicalTypeAnnotation.TimeUnit.MICROS));
            default ->
                throw unwritable(path, type.kind().name().toLowerCase(ENGLISH).replace('_', '-'));
        };
    }

    private static List<String> child(List<String> parent, String name) {
        return ImmutableList.<String>builder().addAll(parent).add(name).build();
    }

    private static TrinoException unwritable(List<String> path, String type) {
        return new TrinoException(
                NOT_SUPPORTED,
                "Cannot write column %s, which has the Hudi type %s".formatted(String.join(".", path), type));
    }
}
