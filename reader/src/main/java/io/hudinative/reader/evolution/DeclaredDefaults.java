/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Converts the default values that an Avro schema declares as JSON into Trino values. */
public final class DeclaredDefaults {
    private DeclaredDefaults() {}

    /** Returns a block with the field's default as its only value, or with null if the field declares none. */
    public static Block of(HudiField field) {
        BlockBuilder out = TrinoTypes.of(field.type()).createBlockBuilder(null, 1);
        write(field.type(), declared(field), out);
        return out.build();
    }

    private static JsonNode declared(HudiField field) {
        return field.defaultValue()
                .map(json -> Json.parse(utf8Slice(json), JsonNode.class))
                .orElse(MissingNode.getInstance());
    }

    private static void write(HudiType type, JsonNode value, BlockBuilder out) {
        if (value.isNull() || value.isMissingNode()) {
            out.appendNull();
            return;
        }
        Type trinoType = TrinoTypes.of(type);
        switch (type.kind()) {
            case BOOLEAN -> trinoType.writeBoolean(out, value.asBoolean());
            case INT, DATE -> {
                checkFormat(value.asLong() == value.asInt(), "a field's default does not fit its type");
                trinoType.writeLong(out, value.asInt());
            }
            case FLOAT -> REAL.writeFloat(out, (float) value.asDouble());
            case DOUBLE -> trinoType.writeDouble(out, value.asDouble());
            case STRING -> trinoType.writeSlice(out, utf8Slice(value.asText()));
            case BYTES -> trinoType.writeSlice(out, wrappedBuffer(bytes(value)));
            case DECIMAL -> {
                BigInteger unscaled = bytes(value).length == 0 ? BigInteger.ZERO : new BigInteger(bytes(value));
                if (Decimals.overflows(unscaled, type.precision())) {
                    // Avro accepts a default that exceeds the decimal's precision. Trino cannot represent it.
                    out.appendNull();
                } else {
                    BigDecimal number = new BigDecimal(unscaled, type.scale());
                    TypeUtils.writeNativeValue(
                            trinoType,
                            out,
                            TrinoTypes.decimal((DecimalType) trinoType, number).getValue());
                }
            }
            case LIST ->
                ((ArrayBlockBuilder) out)
                        .buildEntry(elements -> value.forEach(element -> write(type.child(0), element, elements)));
            case MAP ->
                ((MapBlockBuilder) out)
                        .buildEntry((keys, values) -> value.forEachEntry((key, item) -> {
                            VARCHAR.writeString(keys, key);
                            write(type.child(1), item, values);
                        }));
            case STRUCT ->
                ((RowBlockBuilder) out).buildEntry(builders -> {
                    for (int index = 0; index < builders.size(); index++) {
                        HudiField field = type.fields().get(index);
                        JsonNode given = value.has(field.name()) ? value.get(field.name()) : declared(field);
                        write(field.type(), given, builders.get(index));
                    }
                });
            case VECTOR, VARIANT -> out.appendNull();
            default -> trinoType.writeLong(out, value.asLong() * TrinoTypes.unitsPerStoredUnit(type.kind()));
        }
    }

    /** Decodes a binary default. Avro writes each byte as the character with that code, so 255 is "ÿ". */
    private static byte[] bytes(JsonNode value) {
        return value.asText().getBytes(ISO_8859_1);
    }
}
