/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.airlift.slice.Slice;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a statement does to one row of a file group. A page of changes has the {@link RowLayout}, but with the change in
 * place of the commit time. Its sequence number, unless null, says which of several old rows with the key is meant.
 */
public enum Change {
    ADD,
    REPLACE,
    /** The row's data columns mean nothing. */
    REMOVE;

    private static final List<Change> ALL = List.of(values());
    private static final int BLOCK_BYTES = 32 << 20;

    public static List<Type> types(RowLayout layout) {
        return Stream.concat(
                        Stream.of(TINYINT),
                        Blocks.types(layout.columns()).stream().skip(1))
                .toList();
    }

    public static Change at(Page changes, int position) {
        return ALL.get((int) TINYINT.getLong(changes.getBlock(RowLayout.TIME), position));
    }

    public Block repeated(int count) {
        return RunLengthEncodedBlock.create(TINYINT, (long) ALL.indexOf(this), count);
    }

    /** Returns the rows as changes of this kind. */
    public Page of(Page rows) {
        return RowLayout.withFirst(rows, repeated(rows.getPositionCount()));
    }

    /** Returns the change that removes one row. */
    public static Page removal(RowLayout layout, Slice key, Slice sequence) {
        List<Type> types = types(layout);
        Page nulls = new Page(types.stream()
                .map(type -> TypeUtils.writeNativeValue(type, null))
                .toArray(Block[]::new));
        return RowLayout.withFirst(
                nulls,
                REMOVE.repeated(1),
                TypeUtils.writeNativeValue(VARCHAR, sequence),
                TypeUtils.writeNativeValue(VARCHAR, key));
    }

    /** Returns the positions of the changes of this kind. */
    IntArrayList in(Page changes) {
        return IntArrayList.toList(
                IntStream.range(0, changes.getPositionCount()).filter(position -> at(changes, position) == this));
    }

    /** Gathers the changes of this kind into pages of the size of a log's block. */
    void forEachBlock(RowLayout layout, Iterable<Page> changes, Consumer<Page> action) {
        PageBuilder records = PageBuilder.withMaxPageSize(BLOCK_BYTES, types(layout));
        for (Page page : changes) {
            Blocks.appendAll(RowLayout.take(page, in(page)), records);
            if (records.isFull()) {
                action.accept(records.build());
                records.reset();
            }
        }
        if (!records.isEmpty()) {
            action.accept(records.build());
        }
    }
}
