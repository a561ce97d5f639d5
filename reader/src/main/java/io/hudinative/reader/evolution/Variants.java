/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.adapter.VariantValues;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import java.util.function.UnaryOperator;

/**
 * Converts the struct in which a variant is stored into a variant value. The struct holds binary metadata and a binary
 * value, parts of which may have been moved ("shredded") into typed columns.
 */
final class Variants {
    private static final String VALUE = "value";
    private static final String TYPED_VALUE = "typed_value";

    private Variants() {}

    static UnaryOperator<Block> fromStruct(HudiType stored) {
        int metadata = indexOfBytes(stored, "metadata");
        checkValuesAreBytes(stored);
        checkFormat(
                metadata >= 0 && (indexOf(stored, VALUE) >= 0 || indexOf(stored, TYPED_VALUE) >= 0),
                "a variant lacks its metadata or its value");
        RowType type = (RowType) shape(stored);
        return ScalarConversions.perValue(VariantValues.type(), (block, position, out) -> {
            SqlRow row = type.getObject(block, position);
            try {
                VariantValues.write(type, row, out);
            } catch (IllegalArgumentException
                    | IllegalStateException
                    | IndexOutOfBoundsException
                    | ArithmeticException e) {
                throw new MalformedException("a variant is not valid", e);
            }
        });
    }

    /**
     * Returns the Trino type of the stored struct. A variant distinguishes UTC timestamps from local ones, so unlike
     * {@link TrinoTypes#of}, this gives UTC timestamps a zone.
     */
    private static Type shape(HudiType type) {
        return switch (type.kind()) {
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS -> TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
            case LIST -> new ArrayType(shape(type.child(0)));
            case STRUCT ->
                RowType.from(Lists.transform(type.fields(), field -> RowType.field(field.name(), shape(field.type()))));
            default -> TrinoTypes.of(type);
        };
    }

    private static int indexOf(HudiType struct, String name) {
        return Iterables.indexOf(struct.fields(), field -> field.name().equals(name));
    }

    /** Checks that the value field is binary, in this group and in every shredded group below it. */
    private static void checkValuesAreBytes(HudiType group) {
        indexOfBytes(group, VALUE);
        int typed = indexOf(group, TYPED_VALUE);
        if (typed >= 0) {
            group.child(typed).fields().forEach(field -> checkValuesAreBytes(field.type()));
        }
    }

    private static int indexOfBytes(HudiType struct, String name) {
        int index = indexOf(struct, name);
        checkFormat(
                index < 0 || TrinoTypes.of(struct.child(index)).getJavaType() == Slice.class,
                "a variant's metadata or value is not binary");
        return index;
    }
}
