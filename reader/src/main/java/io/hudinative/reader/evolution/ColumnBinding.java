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
 * Describes how to get one of the table's columns out of one base file or log block.
 *
 * @param stored the file's own field, narrowed to the subfields in use. It is empty if the file lacks the column
 * @param conversion turns the stored values into the table's type. It is empty if they need no change, and only then do
 *     the file's statistics apply to the column
 * @param depth how many levels of struct enclose the column, for example 1 for {@code address.city}
 * @param whenAbsent the value of a column that the file lacks
 * @param rowNumber whether the column is the row's number in the file, which is computed and not stored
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
