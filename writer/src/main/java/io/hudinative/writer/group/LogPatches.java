/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import com.google.common.base.Suppliers;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntRBTreeMap;
import it.unimi.dsi.fastutil.ints.Int2IntSortedMap;
import java.util.List;
import java.util.function.Supplier;

/** Rows of a slice's logs, each under the number of the base row that it replaces. All are added before any is used. */
final class LogPatches {
    private final List<ColumnReference> columns;
    private final List<Type> types;
    private final PageBuilder builder;
    private final Supplier<Page> rows;
    private final Int2IntSortedMap positionByBaseRow = new Int2IntRBTreeMap();

    LogPatches(List<ColumnReference> columns, long maxBytes) {
        this.columns = columns;
        this.types = Blocks.types(columns);
        this.builder = PageBuilder.withMaxPageSize(Math.toIntExact(maxBytes), types);
        this.rows = Suppliers.memoize(builder::build);
    }

    /** Keeps a row, or returns false if the memory is used up. */
    boolean add(int baseRow, SourcePage page, int position) {
        if (builder.isFull()) {
            return false;
        }
        positionByBaseRow.put(baseRow, builder.getPositionCount());
        builder.declarePosition();
        for (int channel = 0; channel < types.size(); channel++) {
            Blocks.append(page.getBlock(channel), position, builder.getBlockBuilder(channel));
        }
        return true;
    }

    /**
     * Whether a patch gives one of some base rows another value in a column.
     *
     * @param base holds the rows from number {@code first} on. It is not loaded if none of them has a patch
     */
    boolean changes(SourcePage base, int first, int channel) {
        for (Int2IntMap.Entry patch : within(first, base.getPositionCount())) {
            if (!same(channel, base.getBlock(channel), patch.getIntKey() - first, patch.getIntValue())) {
                return true;
            }
        }
        return false;
    }

    /** Returns a column of the base rows from number {@code first} on, with the patches in their places. */
    Block apply(Block base, int first, int channel) {
        int count = base.getPositionCount();
        BlockBuilder patched = types.get(channel).createBlockBuilder(null, count);
        for (Int2IntMap.Entry patch : within(first, count)) {
            int done = patched.getPositionCount();
            Blocks.appendAll(base.getRegion(done, patch.getIntKey() - first - done), patched);
            Blocks.append(rows.get().getBlock(channel), patch.getIntValue(), patched);
        }
        Blocks.appendAll(base.getRegion(patched.getPositionCount(), count - patched.getPositionCount()), patched);
        return patched.build();
    }

    private Iterable<Int2IntMap.Entry> within(int first, int count) {
        return positionByBaseRow.subMap(first, first + count).int2IntEntrySet();
    }

    /** SQL takes 0.0 and -0.0 for identical, so such numbers are compared by their bits, or not at all inside another type. */
    private boolean same(int channel, Block base, int position, int patch) {
        HudiType type = columns.get(channel).type();
        Type sqlType = types.get(channel);
        Block values = rows.get().getBlock(channel);
        if (base.isNull(position) || values.isNull(patch)) {
            return base.isNull(position) && values.isNull(patch);
        }
        return switch (type.kind()) {
            case DOUBLE -> Double.compare(sqlType.getDouble(base, position), sqlType.getDouble(values, patch)) == 0;
            case FLOAT -> sqlType.getLong(base, position) == sqlType.getLong(values, patch);
            default -> !hasFloating(type) && Blocks.identical(sqlType, base, position, values, patch);
        };
    }

    private static boolean hasFloating(HudiType type) {
        return type.kind().floating() || type.fields().stream().anyMatch(field -> hasFloating(field.type()));
    }
}
