/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Reads a file group's rows as they were before or after a commit, and labels those that changed. The pages hold the
 * wanted columns, followed by the change type.
 */
record ChangeImages(
        ReadContext context,
        SliceChange change,
        List<ColumnReference> columns,
        TupleDomain<ColumnReference> predicate,
        Optional<List<String>> keys) {
    interface Classifier {
        /** Returns the change type of each row of the page, or null for a row that did not change. */
        ChangeType[] classify(SourcePage page);
    }

    FileSlice slice(boolean after) {
        return (after ? change.after() : change.before()).orElseThrow();
    }

    /**
     * Reads the changed rows of one side.
     *
     * @param needed the columns that the classifier needs, which are the first columns of the pages that it is given
     */
    PageStream read(boolean after, List<ColumnReference> needed, Optional<List<String>> wanted, Classifier classifier) {
        List<ColumnReference> all = ImmutableList.copyOf(Iterables.concat(needed, columns));
        return SliceReader.open(
                        context,
                        new SliceRequest(slice(after), SlicePart.WHOLE, all, predicate, wanted, Optional.empty()))
                .map(page -> select(page, needed.size(), classifier.classify(page)))
                .nonEmpty();
    }

    /**
     * Keeps the rows that have a change type, and appends that type as a column.
     *
     * @param first the channel at which the wanted columns start in the page
     */
    SourcePage select(SourcePage page, int first, ChangeType[] types) {
        int[] positions = IntStream.range(0, types.length)
                .filter(position -> types[position] != null)
                .toArray();
        return new LazyPage(positions.length, columns.size() + 1, channel -> {
            if (channel < columns.size()) {
                return Blocks.select(page.getBlock(first + channel), positions, 0, positions.length);
            }
            BlockBuilder labels = VARCHAR.createBlockBuilder(null, positions.length);
            Arrays.stream(positions).forEach(position -> VARCHAR.writeSlice(labels, types[position].label()));
            return labels.build();
        });
    }
}
