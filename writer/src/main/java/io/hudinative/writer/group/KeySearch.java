/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.Page;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the rows of a slice that have some record keys. */
public final class KeySearch {
    // Up to this many keys are looked up. For more, reading the whole key column is quicker.
    private static final int LOOKED_UP_KEYS = 1000;

    public interface Visitor {
        /** @param keys the number of each row's key */
        void visit(Page rows, int[] keys);
    }

    private KeySearch() {}

    /** @param columns the first is the record key */
    public static void find(
            WriteTask task, FileSlice slice, KeyTable keys, List<ColumnReference> columns, Visitor visitor) {
        Optional<List<String>> texts =
                Optional.of(keys).filter(_ -> keys.size() <= LOOKED_UP_KEYS).map(KeySearch::texts);
        task.read(
                new SliceRequest(slice, SlicePart.WHOLE, columns, TupleDomain.all(), texts, Optional.empty()),
                page -> visitMatches(page, keys, visitor));
    }

    /** Finds every entry of the slice's logs that has one of the keys, also deletes and records that have lost to others. */
    static void findLogEntries(
            WriteTask task, FileSlice slice, KeyTable keys, List<ColumnReference> columns, Visitor visitor) {
        ReadContext own = task.context().fork();
        try (SliceLogs logs = SliceLogs.open(own, slice, SliceLogs.Access.ALL_RECORDS)) {
            logs.blocks().forEach(block -> block.readAll(columns).forEach(page -> visitMatches(page, keys, visitor)));
        } finally {
            own.memory().close();
        }
    }

    private static void visitMatches(SourcePage page, KeyTable keys, Visitor visitor) {
        VariableWidthBlock stored = Blocks.flatText(page.getBlock(0));
        IntArrayList positions = new IntArrayList();
        IntArrayList numbers = new IntArrayList();
        for (int position = 0; position < page.getPositionCount(); position++) {
            int number = keys.find(stored, position);
            if (number != KeyTable.ABSENT) {
                positions.add(position);
                numbers.add(number);
            }
        }
        if (!positions.isEmpty()) {
            page.selectPositions(positions.elements(), 0, positions.size());
            visitor.visit(page.getPage(), numbers.toIntArray());
        }
    }

    /** Returns false only if the files' key filters show that the slice has none of the keys. */
    public static boolean mayHoldAny(WriteTask task, FileSlice slice, KeyTable keys) {
        ReadContext own = task.context().fork();
        try {
            return slice.singleFiles().stream()
                    .map(SliceFiles.facts(own)::keys)
                    .anyMatch(filter ->
                            IntStream.range(0, keys.size()).mapToObj(keys::key).anyMatch(filter::mayHold));
        } finally {
            own.memory().close();
        }
    }

    public static List<String> texts(KeyTable keys) {
        return IntStream.range(0, keys.size())
                .mapToObj(key -> keys.key(key).toStringUtf8())
                .toList();
    }

    /** Adds the record keys of the rows to the table, and returns their numbers. */
    public static int[] number(KeyTable keys, Page rows) {
        VariableWidthBlock texts = Blocks.flatText(rows.getBlock(RowLayout.KEY));
        long[] hashes = Blocks.hashes(VARCHAR, texts);
        return IntStream.range(0, hashes.length)
                .map(position -> keys.add(texts, position, hashes[position]))
                .toArray();
    }
}
