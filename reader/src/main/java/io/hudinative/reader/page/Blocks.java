/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.page;

import static io.trino.spi.function.InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION;
import static io.trino.spi.function.InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION_NOT_NULL;
import static io.trino.spi.function.InvocationConvention.InvocationReturnConvention.FAIL_ON_NULL;
import static io.trino.spi.function.InvocationConvention.simpleConvention;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Throwables;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.internals.BlockClasses;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Operations on Trino blocks that the SPI lacks, or spells differently from one release to the next. */
public final class Blocks {
    private Blocks() {}

    /**
     * Selects positions of a block. Numbers are copied, because Trino processes them much faster without a dictionary.
     * Larger values are only referenced.
     */
    public static Block select(Block block, int[] positions, int offset, int count) {
        // DictionaryBlock.getPositions would spend time on counting the distinct ids, which is not needed here.
        if (block instanceof DictionaryBlock encoded) {
            int[] all = encoded.getRawIds();
            int first = encoded.getRawIdsOffset();
            int[] ids = new int[count];
            for (int position = 0; position < count; position++) {
                ids[position] = all[first + positions[offset + position]];
            }
            return DictionaryBlock.createProjectedDictionaryBlock(
                    count, encoded.getDictionary(), ids, encoded.getDictionarySourceId());
        }
        return BlockClasses.holdsNumbers(block)
                ? block.copyPositions(positions, offset, count)
                : block.getPositions(positions, offset, count);
    }

    /** Loads {@code count} consecutive columns of a page. */
    public static Block[] of(SourcePage page, int firstChannel, int count) {
        return IntStream.range(firstChannel, firstChannel + count)
                .mapToObj(page::getBlock)
                .toArray(Block[]::new);
    }

    public static Block constant(NullableValue value, int count) {
        return RunLengthEncodedBlock.create(value.getType(), value.getValue(), count);
    }

    /** Builds a bigint block from a function of the position. A negative number becomes null. */
    public static Block numbers(int count, IntUnaryOperator numbers) {
        BlockBuilder builder = BIGINT.createBlockBuilder(null, count);
        for (int position = 0; position < count; position++) {
            int number = numbers.applyAsInt(position);
            if (number < 0) {
                builder.appendNull();
            } else {
                BIGINT.writeLong(builder, number);
            }
        }
        return builder.build();
    }

    /** Casts integers to bigint. */
    public static Block asBigint(Block integers) {
        int count = integers.getPositionCount();
        if (integers.mayHaveNull()) {
            BlockBuilder builder = BIGINT.createBlockBuilder(null, count);
            for (int position = 0; position < count; position++) {
                if (integers.isNull(position)) {
                    builder.appendNull();
                } else {
                    BIGINT.writeLong(builder, IntegerType.INTEGER.getInt(integers, position));
                }
            }
            return builder.build();
        }
        long[] values = new long[count];
        for (int position = 0; position < count; position++) {
            values[position] = IntegerType.INTEGER.getInt(integers, position);
        }
        return new LongArrayBlock(count, Optional.empty(), values);
    }

    /** Returns text as one flat block, which is a copy if the text is encoded as a dictionary or a run. */
    public static VariableWidthBlock flatText(Block block) {
        if (block instanceof VariableWidthBlock flat) {
            return flat;
        }
        VariableWidthBlockBuilder builder = VARCHAR.createBlockBuilder(null, block.getPositionCount());
        appendAll(block, builder);
        return builder.buildValueBlock();
    }

    public static void append(Block source, int position, BlockBuilder target) {
        target.append(source.getUnderlyingValueBlock(), source.getUnderlyingValuePosition(position));
    }

    public static void appendAll(Block source, BlockBuilder target) {
        if (source instanceof ValueBlock values) {
            target.appendRange(values, 0, values.getPositionCount());
            return;
        }
        if (source instanceof DictionaryBlock selected) {
            target.appendPositions(
                    selected.getDictionary(),
                    selected.getRawIds(),
                    selected.getRawIdsOffset(),
                    selected.getPositionCount());
        } else if (source.getPositionCount() > 0) {
            target.appendRepeated(source.getUnderlyingValueBlock(), 0, source.getPositionCount());
        }
    }

    public static boolean identical(Type type, Block left, int leftPosition, Block right, int rightPosition) {
        MethodHandle identical = TrinoTypes.operators()
                .getIdenticalOperator(type, simpleConvention(FAIL_ON_NULL, BLOCK_POSITION, BLOCK_POSITION));
        try {
            return (boolean) identical.invokeExact(left, leftPosition, right, rightPosition);
        } catch (Throwable e) {
            Throwables.throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }

    /** Descends {@code depth} levels into nested rows, taking the first field at each level. */
    public static Block dereference(Block block, int depth) {
        return depth == 0
                ? block
                : dereference(RowBlock.getRowFieldsFromBlock(block).getFirst(), depth - 1);
    }

    /**
     * Returns the values with null wherever the pattern is null. Trino releases differ in the null masks that blocks
     * accept, so this uses a dictionary with one extra null entry.
     */
    public static Block withNullsOf(Block pattern, Block values) {
        if (!pattern.mayHaveNull()) {
            return values;
        }
        int count = pattern.getPositionCount();
        int[] ids = new int[count];
        Arrays.setAll(ids, position -> pattern.isNull(position) ? count : position);
        return DictionaryBlock.create(count, values.copyWithAppendedNull(), ids);
    }

    public static List<Type> types(List<ColumnReference> columns) {
        return columns.stream().map(column -> TrinoTypes.of(column.type())).toList();
    }

    /** Returns the lists with their elements converted by the function. */
    public static Block withElements(Block lists, UnaryOperator<Block> elements) {
        ColumnarArray list = ColumnarArray.toColumnarArray(lists);
        int[] offsets = offsets(lists, list::getLength);
        return withNullsOf(
                lists,
                ArrayBlock.fromElementBlock(
                        lists.getPositionCount(), Optional.empty(), offsets, elements.apply(list.getElementsBlock())));
    }

    /** Returns the maps with their keys and values converted by the functions. */
    public static Block withEntries(Block maps, MapType type, UnaryOperator<Block> keys, UnaryOperator<Block> values) {
        ColumnarMap map = ColumnarMap.toColumnarMap(maps);
        int[] offsets = offsets(maps, map::getEntryCount);
        return withNullsOf(
                maps,
                type.createBlockFromKeyValue(
                        Optional.empty(), offsets, keys.apply(map.getKeysBlock()), values.apply(map.getValuesBlock())));
    }

    private static int[] offsets(Block block, IntUnaryOperator length) {
        int[] offsets = new int[block.getPositionCount() + 1];
        for (int position = 0; position < block.getPositionCount(); position++) {
            offsets[position + 1] = offsets[position] + length.applyAsInt(position);
        }
        return offsets;
    }

    /** Returns the hash of each value, or zero for null. The hash of text is the {@link XxHash64} of its bytes. */
    public static long[] hashes(Type type, Block values) {
        MethodHandle hash = TrinoTypes.operators()
                .getXxHash64Operator(type, simpleConvention(FAIL_ON_NULL, BLOCK_POSITION_NOT_NULL));
        long[] hashes = new long[values.getPositionCount()];
        try {
            for (int position = 0; position < hashes.length; position++) {
                hashes[position] = values.isNull(position) ? 0 : (long) hash.invokeExact(values, position);
            }
            return hashes;
        } catch (Throwable e) {
            Throwables.throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }

    /** Returns the values with the replacement in place of each null. */
    public static Block withNullsAs(Block values, NullableValue replacement) {
        BlockBuilder builder = replacement.getType().createBlockBuilder(null, values.getPositionCount());
        for (int position = 0; position < values.getPositionCount(); position++) {
            if (values.isNull(position)) {
                TypeUtils.writeNativeValue(replacement.getType(), builder, replacement.getValue());
            } else {
                append(values, position, builder);
            }
        }
        return builder.build();
    }

    public static void appendAll(Page source, PageBuilder target) {
        target.declarePositions(source.getPositionCount());
        for (int channel = 0; channel < source.getChannelCount(); channel++) {
            appendAll(source.getBlock(channel), target.getBlockBuilder(channel));
        }
    }

    public static boolean hasNull(Block values) {
        return values.mayHaveNull()
                && IntStream.range(0, values.getPositionCount()).anyMatch(values::isNull);
    }
}
