/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.parquet.Field;
import io.trino.parquet.GroupField;
import io.trino.parquet.PrimitiveField;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType;

/** Describes the parts of a file that are to be read, in the terms of Trino's Parquet reader. */
final class ParquetFields {
    private final List<PrimitiveField> leaves = new ArrayList<>();

    /**
     * Describes one column. Each leaf gets its own id, and so its own decoder, even if two requested columns share it.
     */
    Field field(ParquetColumn column, HudiType stored) {
        Type type = TrinoTypes.of(stored);
        if (column.descriptor().isPresent()) {
            PrimitiveField leaf =
                    new PrimitiveField(type, column.required(), descriptor(column, stored), leaves.size());
            leaves.add(leaf);
            return leaf;
        }
        List<Optional<Field>> children = new ArrayList<>();
        for (HudiField field : stored.fields()) {
            ParquetColumn child = stored.namedFields()
                    ? column.child(field.name()).orElseThrow()
                    : column.children().get(children.size());
            children.add(Optional.of(field(child, field.type())));
        }
        return new GroupField(type, column.repetitionLevel(), column.definitionLevel(), column.required(), children);
    }

    List<PrimitiveField> leaves() {
        return leaves;
    }

    /**
     * Returns the column's descriptor, with the table's logical type if the file's differs. Trino then interprets both
     * the values and their statistics by the table's type.
     */
    private static ColumnDescriptor descriptor(ParquetColumn column, HudiType stored) {
        ColumnDescriptor descriptor = column.descriptor().orElseThrow();
        PrimitiveType physical = descriptor.getPrimitiveType();
        if (physical.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
                && !integer.isSigned()
                && integer.getBitWidth() >= Integer.SIZE) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Column %s is stored as an unsigned integer, which Hudi has no type for".formatted(column.name()));
        }
        if (stored.kind() == column.type().kind()) {
            return descriptor;
        }
        TimeUnit unit = stored.kind().millisTimestamp() || stored.kind() == HudiType.Kind.TIME_MILLIS
                ? TimeUnit.MILLIS
                : TimeUnit.MICROS;
        LogicalTypeAnnotation label = switch (stored.kind()) {
            case TIME_MILLIS, TIME_MICROS -> LogicalTypeAnnotation.timeType(false, unit);
            case DATE, LONG -> null;
            default -> LogicalTypeAnnotation.timestampType(false, unit);
        };
        return new ColumnDescriptor(
                descriptor.getPath(),
                physical.withLogicalTypeAnnotation(label),
                descriptor.getMaxRepetitionLevel(),
                descriptor.getMaxDefinitionLevel());
    }
}
