/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.spool;

import com.google.common.primitives.Ints;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.hudinative.format.encoding.BlockCodec;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import java.util.List;

/** Stores a page for another pass or another node. */
public record PageBytes(List<Type> types) {
    public Slice encode(Page page) {
        DynamicSliceOutput out = new DynamicSliceOutput(Ints.saturatedCast(page.getSizeInBytes() + 64));
        out.writeInt(page.getPositionCount());
        for (int channel = 0; channel < types.size(); channel++) {
            BlockCodec.write(types.get(channel), page.getBlock(channel), out);
        }
        return out.slice();
    }

    public Page decode(Slice bytes) {
        SliceInput in = bytes.getInput();
        int count = in.readInt();
        return new Page(
                count,
                types.stream().map(type -> BlockCodec.read(type, count, in)).toArray(Block[]::new));
    }
}
