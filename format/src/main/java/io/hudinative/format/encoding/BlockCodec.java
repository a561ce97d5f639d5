/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.List;

/** Stores a block value by value. The SPI gives a connector no way to serialize blocks. */
public final class BlockCodec {
    private BlockCodec() {}

    public static void write(Type type, Block block, SliceOutput out) {
        ValueBlock values = block.getUnderlyingValueBlock();
        for (int position = 0; position < block.getPositionCount(); position++) {
            write(type, values, block.getUnderlyingValuePosition(position), out);
        }
    }

    public static Block read(Type type, int count, SliceInput in) {
        BlockBuilder out = type.createBlockBuilder(null, count);
        for (int position = 0; position < count; position++) {
            read(type, in, out);
        }
        return out.build();
    }

    private static void write(Type type, Block block, int position, SliceOutput out) {
        boolean isNull = block.isNull(position);
        out.writeBoolean(isNull);
        if (isNull) {
            return;
        }
        Class<?> javaType = type.getJavaType();
        if (javaType == long.class) {
            out.writeLong(type.getLong(block, position));
        } else if (javaType == Slice.class) {
            Slice value = type.getSlice(block, position);
            out.appendInt(value.length()).writeBytes(value);
        } else if (javaType == double.class) {
            out.writeDouble(type.getDouble(block, position));
        } else if (javaType == boolean.class) {
            out.writeBoolean(type.getBoolean(block, position));
        } else {
            writeObject(type, block, position, out);
        }
    }

    private static void writeObject(Type type, Block block, int position, SliceOutput out) {
        List<Type> parts = parts(type);
        switch (type.getObject(block, position)) {
            case Int128 value -> out.appendLong(value.getHigh()).writeLong(value.getLow());
            case Block items -> write(parts.getFirst(), items, out.appendInt(items.getPositionCount()));
            case SqlMap map -> {
                out.writeInt(map.getSize());
                for (int entry = map.getRawOffset(); entry < map.getRawOffset() + map.getSize(); entry++) {
                    write(parts.getFirst(), map.getRawKeyBlock(), entry, out);
                    write(parts.getLast(), map.getRawValueBlock(), entry, out);
                }
            }
            case SqlRow row -> {
                for (int field = 0; field < parts.size(); field++) {
                    write(parts.get(field), row.getRawFieldBlock(field), row.getRawIndex(), out);
                }
            }
            default -> throw new IllegalArgumentException("cannot store a value of type " + type);
        }
    }

    private static void read(Type type, SliceInput in, BlockBuilder out) {
        Class<?> javaType = type.getJavaType();
        if (in.readBoolean()) {
            out.appendNull();
        } else if (javaType == long.class) {
            type.writeLong(out, in.readLong());
        } else if (javaType == Slice.class) {
            type.writeSlice(out, in.readSlice(in.readInt()));
        } else if (javaType == double.class) {
            type.writeDouble(out, in.readDouble());
        } else if (javaType == boolean.class) {
            type.writeBoolean(out, in.readBoolean());
        } else {
            readObject(type, in, out);
        }
    }

    private static void readObject(Type type, SliceInput in, BlockBuilder out) {
        List<Type> parts = parts(type);
        switch (out) {
            case ArrayBlockBuilder array ->
                array.buildEntry(items -> {
                    for (int left = in.readInt(); left > 0; left--) {
                        read(parts.getFirst(), in, items);
                    }
                });
            case MapBlockBuilder map ->
                map.buildEntry((keys, values) -> {
                    for (int left = in.readInt(); left > 0; left--) {
                        read(parts.getFirst(), in, keys);
                        read(parts.getLast(), in, values);
                    }
                });
            case RowBlockBuilder row ->
                row.buildEntry(fields -> {
                    for (int field = 0; field < parts.size(); field++) {
                        read(parts.get(field), in, fields.get(field));
                    }
                });
            default -> type.writeObject(out, Int128.valueOf(in.readLong(), in.readLong()));
        }
    }

    private static List<Type> parts(Type type) {
        return switch (type) {
            case ArrayType array -> List.of(array.getElementType());
            case MapType map -> List.of(map.getKeyType(), map.getValueType());
            case RowType row -> Lists.transform(row.getFields(), RowType.Field::getType);
            default -> List.of();
        };
    }
}
