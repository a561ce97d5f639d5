/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.connector.SourcePage;
import java.util.List;

/** Tells which log entries, and which base row, are versions of the same row. */
sealed interface RowMatcher permits KeyMatcher, PositionMatcher {
    int NONE = -1;

    /** What it needs to see of a data block. */
    List<ColumnReference> columns();

    /**
     * The number of each entry's key, counting from zero as keys first appear, or {@link #NONE} for another pass's.
     *
     * @param positions the block's base rows, if it goes by them
     * @param firstRecord the index in the block of the page's first entry
     */
    int[] number(LogSource block, SourcePage page, int[] positions, int firstRecord, KeyPass pass);

    /** The base row of each key, or {@link #NONE}. */
    int[] baseRows(BaseFileReader base, RowSelection candidates, int keyCount);

    long retainedBytes();
}
