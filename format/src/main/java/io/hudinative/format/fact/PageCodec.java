/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Stores a page of columns that are not nested, value by value. The SPI gives a connector no way to serialize blocks.
 *
 * @param columns gives the page's columns from its key
 */
public record PageCodec<K>(Function<K, List<ColumnReference>> columns) implements FactCodec<K, Page> {
    @Override
    public void write(K key, Page page, SliceOutput out) {
        out.writeInt(page.getPositionCount());
        List<ColumnReference> references = columns.apply(key);
        for (int channel = 0; channel < references.size(); channel++) {
            Type type = TrinoTypes.of(references.get(channel).type());
            for (int position = 0; position < page.getPositionCount(); position++) {
                out.writeBoolean(page.getBlock(channel).isNull(position));
                switch (TypeUtils.readNativeValue(type, page.getBlock(channel), position)) {
                    case null -> {}
                    case Boolean value -> out.writeBoolean(value);
                    case Long value -> out.writeLong(value);
                    case Double value -> out.writeDouble(value);
                    case Int128 value -> out.appendLong(value.getHigh()).writeLong(value.getLow());
                    case Slice value -> out.appendInt(value.length()).writeBytes(value);
                    default -> throw new IllegalArgumentException("cannot store a value of type " + type);
                }
            }
        }
    }

    @Override
    public Page read(K key, SliceInput in) {
        int count = in.readInt();
        List<Block> blocks = new ArrayList<>();
        for (ColumnReference column : columns.apply(key)) {
            Type type = TrinoTypes.of(column.type());
            BlockBuilder out = type.createBlockBuilder(null, count);
            for (int position = 0; position < count; position++) {
                readValue(type, in, out);
            }
            blocks.add(out.build());
        }
        return new Page(count, blocks.toArray(Block[]::new));
    }

    private static void readValue(Type type, SliceInput in, BlockBuilder out) {
        if (in.readBoolean()) {
            out.appendNull();
        } else if (type.getJavaType() == boolean.class) {
            type.writeBoolean(out, in.readBoolean());
        } else if (type.getJavaType() == long.class) {
            type.writeLong(out, in.readLong());
        } else if (type.getJavaType() == double.class) {
            type.writeDouble(out, in.readDouble());
        } else if (type.getJavaType() == Int128.class) {
            type.writeObject(out, Int128.valueOf(in.readLong(), in.readLong()));
        } else {
            type.writeSlice(out, in.readSlice(in.readInt()));
        }
    }
}
