/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.HudiType.Kind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * A node of a Parquet file's schema. The wrapper groups of lists and maps, which vary between writers, are left out.
 *
 * @param children one node for each field of {@code type}
 * @param descriptor the physical column, which only a leaf has
 */
public record ParquetColumn(
        String name,
        HudiType type,
        int repetitionLevel,
        int definitionLevel,
        boolean required,
        List<ParquetColumn> children,
        Optional<ColumnDescriptor> descriptor) {
    /**
     * The precision that marks INT96 and nanosecond timestamps. Their unit is certain, whatever the table's schema
     * says.
     */
    public static final int NANOSECONDS = 9;

    /**
     * The precision that marks a column whose statistics prove that it holds microseconds. Some Hudi releases labelled
     * milliseconds as microseconds, so the label alone is no proof.
     */
    public static final int MICROSECONDS = 6;

    /** @param trueMicros the paths of the columns that hold a number too large for milliseconds */
    static ParquetColumn ofRoot(MessageType schema, Set<List<String>> trueMicros) {
        return new Position(List.of(), 0, 0, trueMicros).convert(schema, true);
    }

    public Optional<ParquetColumn> child(String childName) {
        return children.stream()
                .filter(child -> child.name().equalsIgnoreCase(childName))
                .findFirst();
    }

    private record Position(List<String> path, int repetition, int definition, Set<List<String>> trueMicros) {
        Position enter(Type node) {
            AvroSchemas.checkNesting(path.size() / 2);
            return new Position(
                    ImmutableList.<String>builder()
                            .addAll(path)
                            .add(node.getName())
                            .build(),
                    repetition + (node.isRepetition(Type.Repetition.REPEATED) ? 1 : 0),
                    definition + (node.isRepetition(Type.Repetition.REQUIRED) ? 0 : 1),
                    trueMicros);
        }

        /**
         * Converts a field of a group. By Parquet's rules, a repeated field without a list annotation is a list itself.
         */
        ParquetColumn field(Type node) {
            ParquetColumn column = enter(node).convert(node, !node.isRepetition(Type.Repetition.OPTIONAL));
            return node.isRepetition(Type.Repetition.REPEATED)
                    ? group(node, HudiType.list(column.type()), true, List.of(column))
                    : column;
        }

        ParquetColumn convert(Type node, boolean required) {
            if (node.isPrimitive()) {
                ColumnDescriptor descriptor = new ColumnDescriptor(
                        path.toArray(String[]::new), node.asPrimitiveType(), repetition, definition);
                HudiType type = leafType(node.asPrimitiveType());
                boolean proven = type.equals(HudiType.of(Kind.TIMESTAMP_MICROS)) && trueMicros.contains(path);
                return new ParquetColumn(
                        node.getName(),
                        proven ? new HudiType(type.kind(), MICROSECONDS, 0, List.of()) : type,
                        repetition,
                        definition,
                        required,
                        List.of(),
                        Optional.of(descriptor));
            }
            List<Type> fields = node.asGroupType().getFields();
            LogicalTypeAnnotation annotation = node.getLogicalTypeAnnotation();
            if (annotation != null && fields.size() == 1 && fields.getFirst().isRepetition(Type.Repetition.REPEATED)) {
                Type repeated = fields.getFirst();
                Position inside = enter(repeated);
                if (annotation.equals(LogicalTypeAnnotation.listType())) {
                    ParquetColumn element = isElement(repeated, node)
                            ? inside.convert(repeated, true)
                            : inside.field(repeated.asGroupType().getType(0));
                    return group(node, HudiType.list(element.type()), required, List.of(element));
                }
                checkFormat(
                        !repeated.isPrimitive() && repeated.asGroupType().getFieldCount() == 2,
                        "a Parquet map has no key and value");
                List<ParquetColumn> entry = repeated.asGroupType().getFields().stream()
                        .map(inside::field)
                        .toList();
                return group(
                        node, HudiType.map(entry.get(0).type(), entry.get(1).type()), required, entry);
            }
            List<ParquetColumn> children = fields.stream().map(this::field).toList();
            List<HudiField> named = Lists.transform(children, child -> HudiField.of(child.name(), child.type()));
            return group(node, HudiType.struct(named), required, children);
        }

        private ParquetColumn group(Type node, HudiType type, boolean required, List<ParquetColumn> children) {
            return new ParquetColumn(
                    node.getName(), type, repetition, definition, required, children, Optional.empty());
        }
    }

    /**
     * Returns whether a list's repeated field is the element itself, as in the two-level lists of older writers, and
     * not a wrapper around it. These are the backward-compatibility rules of the Parquet specification.
     */
    private static boolean isElement(Type repeated, Type list) {
        return repeated.isPrimitive()
                || repeated.asGroupType().getFieldCount() != 1
                || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                || repeated.getName().equals("array")
                || repeated.getName().equals(list.getName() + "_tuple");
    }

    private static HudiType leafType(PrimitiveType leaf) {
        HudiType nanoseconds = new HudiType(Kind.TIMESTAMP_MICROS, NANOSECONDS, 0, List.of());
        return switch (leaf.getLogicalTypeAnnotation()) {
            case DecimalLogicalTypeAnnotation decimal -> HudiType.decimal(decimal.getPrecision(), decimal.getScale());
            case DateLogicalTypeAnnotation _ -> HudiType.of(Kind.DATE);
            case TimeLogicalTypeAnnotation time ->
                HudiType.of(time.getUnit() == TimeUnit.MILLIS ? Kind.TIME_MILLIS : Kind.TIME_MICROS);
            case TimestampLogicalTypeAnnotation timestamp ->
                switch (timestamp.getUnit()) {
                    case MILLIS ->
                        HudiType.of(timestamp.isAdjustedToUTC() ? Kind.TIMESTAMP_MILLIS : Kind.LOCAL_TIMESTAMP_MILLIS);
                    case MICROS ->
                        HudiType.of(timestamp.isAdjustedToUTC() ? Kind.TIMESTAMP_MICROS : Kind.LOCAL_TIMESTAMP_MICROS);
                    case NANOS -> nanoseconds;
                };
            case null, default ->
                switch (leaf.getPrimitiveTypeName()) {
                    case BOOLEAN -> HudiType.of(Kind.BOOLEAN);
                    case INT32 -> HudiType.of(Kind.INT);
                    case INT64 -> HudiType.of(Kind.LONG);
                    case INT96 -> nanoseconds;
                    case FLOAT -> HudiType.of(Kind.FLOAT);
                    case DOUBLE -> HudiType.of(Kind.DOUBLE);
                    case BINARY -> leaf.getLogicalTypeAnnotation() == null ? HudiType.of(Kind.BYTES) : HudiType.STRING;
                    case FIXED_LEN_BYTE_ARRAY -> HudiType.of(Kind.BYTES);
                };
        };
    }
}
