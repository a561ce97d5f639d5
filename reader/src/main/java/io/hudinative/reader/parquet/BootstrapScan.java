/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Joins the rows of a bootstrap's source file with the meta columns in its skeleton file. */
final class BootstrapScan implements PageStream {
    private final PageStream data;
    private final PageStream skeleton;
    private final int[] skeletonChannels;
    private SourcePage current;
    private int position;

    /**
     * The pages of both streams must end with the row number.
     *
     * @param skeleton has at least the rows of {@code data}, though perhaps in pages of other sizes
     * @param skeletonChannels for each output column, its channel in the skeleton, or -1 if it comes from {@code data}
     */
    BootstrapScan(PageStream data, PageStream skeleton, int[] skeletonChannels) {
        this.data = data;
        this.skeleton = skeleton;
        this.skeletonChannels = skeletonChannels;
    }

    @Override
    public SourcePage next() {
        SourcePage page = data.next();
        if (page == null) {
            return null;
        }
        Supplier<List<Block>> meta = Suppliers.memoize(() -> metaColumnsOf(page));
        return new LazyPage(
                page.getPositionCount(),
                skeletonChannels.length,
                channel -> skeletonChannels[channel] < 0
                        ? page.getBlock(channel)
                        : meta.get().get(skeletonChannels[channel]));
    }

    private List<Block> metaColumnsOf(SourcePage page) {
        int count = page.getPositionCount();
        List<BlockBuilder> builders = Arrays.stream(skeletonChannels)
                .filter(channel -> channel >= 0)
                .<BlockBuilder>mapToObj(_ -> VARCHAR.createBlockBuilder(null, count))
                .toList();
        for (int index = 0; index < count; index++) {
            while (current == null || RowPlace.number(current, position) < RowPlace.number(page, index)) {
                if (current == null || ++position == current.getPositionCount()) {
                    current = requireNonNull(skeleton.next(), "the skeleton has fewer rows than its source");
                    position = 0;
                }
            }
            for (int channel = 0; channel < builders.size(); channel++) {
                Blocks.append(current.getBlock(channel), position, builders.get(channel));
            }
        }
        return builders.stream().map(BlockBuilder::build).toList();
    }

    @Override
    public void close() {
        try (PageStream _ = skeleton) {
            data.close();
        }
    }
}
