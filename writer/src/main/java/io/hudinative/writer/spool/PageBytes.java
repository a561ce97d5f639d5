/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.spool;

import com.google.common.primitives.Ints;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.encoding.BlockCodec;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/** Stores a page for another pass or another node. The usual kinds of blocks are copied as whole arrays. */
public record PageBytes(List<Type> types) {
    private enum Form {
        VALUES,
        REPEATED,
        TEXTS,
        LONGS,
        INTS,
        SAME_AS_EARLIER;

        private static final List<Form> ALL = List.of(values());

        SliceOutput announce(SliceOutput out) {
            return out.appendByte(ALL.indexOf(this));
        }
    }

    public Slice encode(Page page) {
        DynamicSliceOutput out = new DynamicSliceOutput(Ints.saturatedCast(page.getSizeInBytes() + 64));
        out.writeInt(page.getPositionCount());
        IdentityHashMap<Block, Integer> channels = new IdentityHashMap<>();
        for (int channel = 0; channel < types.size(); channel++) {
            Integer earlier = channels.putIfAbsent(page.getBlock(channel), channel);
            if (earlier == null) {
                write(types.get(channel), page.getBlock(channel), out);
            } else {
                Form.SAME_AS_EARLIER.announce(out).writeInt(earlier);
            }
        }
        return out.slice();
    }

    private static void write(Type type, Block block, SliceOutput out) {
        int count = block.getPositionCount();
        switch (block) {
            case RunLengthEncodedBlock run -> BlockCodec.write(type, run.getValue(), Form.REPEATED.announce(out));
            case VariableWidthBlock texts
            when count > 0 && !texts.hasNull() -> {
                int start = texts.getRawSliceOffset(0);
                int[] offsets = new int[count + 1];
                for (int position = 0; position < count; position++) {
                    offsets[position + 1] = offsets[position] + texts.getSliceLength(position);
                }
                Form.TEXTS.announce(out).writeInts(offsets, 0, offsets.length);
                out.writeBytes(texts.getRawSlice(), start, offsets[count]);
            }
            case LongArrayBlock longs
            when !longs.hasNull() -> {
                long[] values = new long[count];
                Arrays.setAll(values, longs::getLong);
                Form.LONGS.announce(out).writeLongs(values, 0, count);
            }
            case IntArrayBlock ints
            when !ints.hasNull() ->
                Form.INTS.announce(out).writeInts(ints.getRawValues(), ints.getRawValuesOffset(), count);
            default -> BlockCodec.write(type, block, Form.VALUES.announce(out));
        }
    }

    public Page decode(Slice bytes) {
        SliceInput in = bytes.getInput();
        int count = in.readInt();
        Block[] blocks = new Block[types.size()];
        Arrays.setAll(blocks, channel -> switch (Form.ALL.get(in.readByte())) {
            case VALUES -> BlockCodec.read(types.get(channel), count, in);
            case REPEATED -> RunLengthEncodedBlock.create(BlockCodec.read(types.get(channel), 1, in), count);
            case TEXTS -> {
                int[] offsets = readInts(in, count + 1);
                yield new VariableWidthBlock(count, in.readSlice(offsets[count]).copy(), offsets, Optional.empty());
            }
            case LONGS -> {
                long[] values = new long[count];
                in.readLongs(values, 0, count);
                yield new LongArrayBlock(count, Optional.empty(), values);
            }
            case INTS -> new IntArrayBlock(count, Optional.empty(), readInts(in, count));
            case SAME_AS_EARLIER -> blocks[in.readInt()];
        });
        return new Page(count, blocks);
    }

    private static int[] readInts(SliceInput in, int count) {
        int[] values = new int[count];
        in.readInts(values, 0, count);
        return values;
    }
}
