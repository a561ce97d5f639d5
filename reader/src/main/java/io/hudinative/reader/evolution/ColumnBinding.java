/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import io.hudinative.format.type.HudiField;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.NullableValue;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * How to get one of the table's columns out of one file or log block.
 *
 * @param stored what to read: the file's own field, narrowed to the parts in use. Empty if the file lacks the column
 * @param conversion from what was read to the table's type. Empty where the values are the table's as they are, so
 *     that the file's statistics apply
 * @param whenAbsent the value of a column that the file lacks
 */
public record ColumnBinding(
        Optional<HudiField> stored,
        Optional<UnaryOperator<Block>> conversion,
        int depth,
        NullableValue whenAbsent,
        boolean rowNumber) {
    public Block finish(Block read) {
        return Blocks.dereference(conversion.isPresent() ? conversion.get().apply(read) : read, depth);
    }

    /** Returns the values of a column that the file lacks, for rows that have the given numbers in the file. */
    public Block unstoredValues(int count, IntUnaryOperator rowNumbers) {
        return rowNumber ? Blocks.numbers(count, rowNumbers) : Blocks.constant(whenAbsent, count);
    }
}
