/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import java.util.stream.IntStream;

/**
 * Dictionary-encodes a log's text column if it has few distinct values, as Parquet does for base files. The result is
 * smaller to cache, and Trino filters and groups it once for each distinct value.
 */
final class TextDictionary {
    private static final int MAX_ENTRIES = 1024;
    private static final int ROWS_PER_ENTRY = 16;

    private TextDictionary() {}

    static Block encodeIfFew(Block values) {
        if (!(values instanceof VariableWidthBlock texts) || texts.getPositionCount() < ROWS_PER_ENTRY) {
            return values;
        }
        int limit = Math.min(MAX_ENTRIES, texts.getPositionCount() / ROWS_PER_ENTRY);
        KeyTable distinct = new KeyTable(limit);
        int[] ids = new int[texts.getPositionCount()];
        // If the column has nulls, the dictionary's first entry is null.
        int first = texts.hasNull() ? 1 : 0;
        for (int position = 0; position < ids.length; position++) {
            if (!texts.isNull(position)) {
                ids[position] = first + distinct.add(texts, position, RecordKeyColumn.hash(texts, position));
            }
            if (distinct.size() > limit) {
                return values;
            }
        }
        VariableWidthBlockBuilder entries = VARCHAR.createBlockBuilder(null, first + distinct.size());
        if (first > 0) {
            entries.appendNull();
        }
        IntStream.range(0, distinct.size()).mapToObj(distinct::key).forEach(entries::writeEntry);
        return DictionaryBlock.create(ids.length, entries.build(), ids);
    }
}
