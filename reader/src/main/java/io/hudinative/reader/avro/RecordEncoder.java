/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.schema.AvroTypes;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;

/** Encodes Trino values as Avro, because a custom payload class takes its rows as Avro records. */
public final class RecordEncoder {
    private RecordEncoder() {}

    public static void encode(Schema schema, HudiType type, Block block, int position, Encoder out) throws IOException {
        if (block.isNull(position)) {
            Integer branch = schema.isUnion() ? schema.getIndexNamed("null") : null;
            checkFormat(
                    branch != null || schema.getType() == Schema.Type.NULL,
                    "a field that the table's schema requires has no value");
            if (branch != null) {
                out.writeIndex(branch);
            }
            return;
        }
        Type trinoType = TrinoTypes.of(type);
        switch (schema.getType()) {
            case NULL -> {}
            case BOOLEAN -> out.writeBoolean(trinoType.getBoolean(block, position));
            case INT, LONG ->
                out.writeLong(trinoType.getLong(block, position) / TrinoTypes.unitsPerStoredUnit(type.kind()));
            case FLOAT -> out.writeFloat(REAL.getFloat(block, position));
            case DOUBLE -> out.writeDouble(trinoType.getDouble(block, position));
            case STRING, BYTES -> out.writeBytes(bytes(type, trinoType, block, position, 0));
            case FIXED -> out.writeFixed(bytes(type, trinoType, block, position, schema.getFixedSize()));
            case ENUM ->
                out.writeEnum(schema.getEnumOrdinal(
                        trinoType.getSlice(block, position).toStringUtf8()));
            case ARRAY -> {
                Block items = ((ArrayType) trinoType).getObject(block, position);
                out.writeArrayStart();
                out.setItemCount(items.getPositionCount());
                for (int item = 0; item < items.getPositionCount(); item++) {
                    encode(schema.getElementType(), type.child(0), items, item, out);
                }
                out.writeArrayEnd();
            }
            case MAP -> {
                SqlMap map = ((MapType) trinoType).getObject(block, position);
                out.writeMapStart();
                out.setItemCount(map.getSize());
                for (int entry = map.getRawOffset(); entry < map.getRawOffset() + map.getSize(); entry++) {
                    out.writeBytes(VARCHAR.getSlice(map.getRawKeyBlock(), entry).getBytes());
                    encode(schema.getValueType(), type.child(1), map.getRawValueBlock(), entry, out);
                }
                out.writeMapEnd();
            }
            case RECORD -> {
                checkPlain(type);
                SqlRow row = ((RowType) trinoType).getObject(block, position);
                for (Schema.Field field : schema.getFields()) {
                    Block values = row.getRawFieldBlock(field.pos());
                    encode(field.schema(), type.child(field.pos()), values, row.getRawIndex(), out);
                }
            }
            case UNION -> encodeUnion(schema, type, block, position, out);
        }
    }

    private static void encodeUnion(Schema union, HudiType type, Block block, int position, Encoder out)
            throws IOException {
        List<Schema> all = union.getTypes();
        // Nearly every union is a nullable value, and this runs for each one of a log.
        if (all.size() == 1 || (all.size() == 2 && union.isNullable())) {
            int branch = all.getFirst().isNullable() ? all.size() - 1 : 0;
            out.writeIndex(branch);
            encode(all.get(branch), type, block, position, out);
            return;
        }
        List<Schema> branches = AvroTypes.branches(union);
        SqlRow row = ((RowType) TrinoTypes.of(type)).getObject(block, position);
        int member = IntStream.range(0, branches.size())
                .filter(index -> !row.getRawFieldBlock(index).isNull(row.getRawIndex()))
                .findFirst()
                .orElse(0);
        out.writeIndex(union.getTypes().indexOf(branches.get(member)));
        encode(branches.get(member), type.child(member), row.getRawFieldBlock(member), row.getRawIndex(), out);
    }

    private static byte[] bytes(HudiType type, Type trinoType, Block block, int position, int fixedSize) {
        checkPlain(type);
        if (!(trinoType instanceof DecimalType decimal)) {
            return trinoType.getSlice(block, position).getBytes();
        }
        BigInteger unscaled = Decimals.readBigDecimal(decimal, block, position).unscaledValue();
        return ParquetTypeUtils.paddingBigInteger(unscaled, Math.max(fixedSize, unscaled.toByteArray().length));
    }

    private static void checkPlain(HudiType type) {
        if (type.kind() == HudiType.Kind.VARIANT || type.kind() == HudiType.Kind.VECTOR) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Custom payload classes are not supported on tables with variant or vector columns");
        }
    }
}
