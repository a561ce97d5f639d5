/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.connector.SourcePage;
import java.util.List;

/** Decides which log entries, and which base row, are versions of the same row. Such versions share a key number. */
sealed interface RowMatcher permits KeyMatcher, PositionMatcher {
    int NONE = -1;

    /** Returns the columns that {@link #number} needs from a data block. */
    List<ColumnReference> columns();

    /**
     * Returns the key number of each entry of a page, or {@link #NONE} for an entry that belongs to another pass. Keys
     * are numbered from zero in the order in which they first appear.
     *
     * @param positions the base row of each entry that is being read from the block, if the merge is by position
     * @param firstRecord the index in {@code positions} of the page's first entry
     */
    int[] number(LogSource block, SourcePage page, int[] positions, int firstRecord, KeyPass pass);

    /** Returns the base row of each key number, or {@link #NONE} for a key that the base file lacks. */
    int[] baseRows(BaseFileReader base, RowSelection candidates, int keyCount);

    long retainedBytes();
}
