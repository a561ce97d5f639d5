/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.internals;

import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.Int128ArrayBlockBuilder;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.IntArrayBlockBuilder;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.LongArrayBlockBuilder;

/**
 * Holds the code that is faster for knowing which class of block Trino uses for a type. The SPI does not promise those
 * classes, so they are all named here, to be checked for each release.
 */
public final class BlockClasses {
    private BlockClasses() {}

    /** Writes an integer, a date or the bits of a real. */
    public static void writeInt(BlockBuilder out, int value) {
        ((IntArrayBlockBuilder) out).writeInt(value);
    }

    /** Writes a bigint, the bits of a double, a time, a short timestamp or a short decimal. */
    public static void writeLong(BlockBuilder out, long value) {
        ((LongArrayBlockBuilder) out).writeLong(value);
    }

    public static void writeLongDecimal(BlockBuilder out, long high, long low) {
        ((Int128ArrayBlockBuilder) out).writeInt128(high, low);
    }

    /** Whether the block holds fixed-width numbers, which are as cheap to copy as to wrap in a dictionary. */
    public static boolean holdsNumbers(Block block) {
        return block instanceof LongArrayBlock
                || block instanceof IntArrayBlock
                || block instanceof ByteArrayBlock
                || block instanceof Int128ArrayBlock;
    }
}
