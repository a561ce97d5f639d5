/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.page;

import static io.airlift.slice.SizeOf.sizeOf;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.ObjLongConsumer;

/** A page that computes each column when it is first requested, so that columns of filtered-out rows are never read. */
public final class LazyPage implements SourcePage {
    private final Block[] blocks;
    private IntFunction<Block> loader;
    private int positionCount;
    private long sizeInBytes;

    public LazyPage(int positionCount, int channelCount, IntFunction<Block> loader) {
        this.positionCount = positionCount;
        this.blocks = new Block[channelCount];
        this.loader = loader;
    }

    @Override
    public int getPositionCount() {
        return positionCount;
    }

    @Override
    public int getChannelCount() {
        return blocks.length;
    }

    @Override
    public Block getBlock(int channel) {
        if (blocks[channel] == null) {
            blocks[channel] = loader.apply(channel);
            sizeInBytes += blocks[channel].getSizeInBytes();
        }
        return blocks[channel];
    }

    @Override
    public Page getPage() {
        return new Page(positionCount, Blocks.of(this, 0, blocks.length));
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size) {
        int[] selected = Arrays.copyOfRange(positions, offset, offset + size);
        for (int channel = 0; channel < blocks.length; channel++) {
            if (blocks[channel] != null) {
                blocks[channel] = blocks[channel].getPositions(selected, 0, size);
            }
        }
        IntFunction<Block> unselected = loader;
        loader = channel -> unselected.apply(channel).getPositions(selected, 0, size);
        positionCount = size;
    }

    @Override
    public long getSizeInBytes() {
        return sizeInBytes;
    }

    @Override
    public long getRetainedSizeInBytes() {
        long bytes = sizeOf(blocks);
        for (Block block : blocks) {
            bytes += block == null ? 0 : block.getRetainedSizeInBytes();
        }
        return bytes;
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer) {
        consumer.accept(blocks, sizeOf(blocks));
        for (Block block : blocks) {
            if (block != null) {
                block.retainedBytesForEachPart(consumer);
            }
        }
    }
}
