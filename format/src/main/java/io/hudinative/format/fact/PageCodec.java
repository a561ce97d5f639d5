/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.encoding.BlockCodec;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.List;
import java.util.function.Function;

/**
 * Stores a page as a fact.
 *
 * @param columns gives the page's columns from its key
 */
public record PageCodec<K>(Function<K, List<ColumnReference>> columns) implements FactCodec<K, Page> {
    @Override
    public void write(K key, Page page, SliceOutput out) {
        out.writeInt(page.getPositionCount());
        List<ColumnReference> references = columns.apply(key);
        for (int channel = 0; channel < references.size(); channel++) {
            BlockCodec.write(TrinoTypes.of(references.get(channel).type()), page.getBlock(channel), out);
        }
    }

    @Override
    public Page read(K key, SliceInput in) {
        int count = in.readInt();
        return new Page(
                count,
                columns.apply(key).stream()
                        .map(column -> BlockCodec.read(TrinoTypes.of(column.type()), count, in))
                        .toArray(Block[]::new));
    }
}
