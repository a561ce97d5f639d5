/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.hudinative.format.Parallel;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.lookup.RowLocator;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import java.util.List;

/** Matches versions by record key. It collects the logs' keys, and then searches the base file for them. */
final class KeyMatcher implements RowMatcher {
    private final ReadContext context;
    private final RecordKeyColumn keyColumn;
    private final KeyTable table;

    KeyMatcher(ReadContext context, RecordKeyColumn keyColumn, int expectedKeys) {
        this.context = context;
        this.keyColumn = keyColumn;
        this.table = new KeyTable(expectedKeys);
    }

    @Override
    public List<ColumnReference> columns() {
        return keyColumn.columns();
    }

    @Override
    public int[] number(LogSource block, SourcePage page, int[] positions, int firstRecord, KeyPass pass) {
        VariableWidthBlock keys = block.deletes() ? keyColumn.deletedKeys(page.getBlock(0)) : keyColumn.keys(page);
        return block.parse(() -> {
            checkFormat(!keys.hasNull(), "a log record has no key");
            int[] numbers = new int[keys.getPositionCount()];
            for (int position = 0; position < numbers.length; position++) {
                long hash = RecordKeyColumn.hash(keys, position);
                numbers[position] = pass.includes((int) hash) ? table.add(keys, position, hash) : NONE;
            }
            return numbers;
        });
    }

    /** If a base file repeats a key, Hudi applies the log entry to the first of those rows, and so does this. */
    @Override
    public int[] baseRows(BaseFileReader base, RowSelection candidates, int keyCount) {
        // One thread is enough, as the query's other splits keep the other cores busy.
        return RowLocator.ofRecordKeys(context, base)
                .find(table, candidates, Parallel.SERIAL)
                .firstRows(keyCount);
    }

    @Override
    public long retainedBytes() {
        return table.retainedBytes();
    }
}
