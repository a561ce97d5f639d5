/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/** A base file or a log block: rows that never change, and that are numbered from zero in the order of their bytes. */
public interface StoredRows {
    /** Identifies these rows in cache keys. */
    FileIdentity.Part part();

    /** Returns the time of the commit that wrote the rows, which determines the names that their columns have. */
    InstantTime instant();

    int rowCount();

    /**
     * Reads the selected rows in order. The columns may include {@code RowPlace.NUMBER}. The predicate only saves work:
     * rows that fail it may still be returned.
     */
    PageStream scan(List<ColumnReference> columns, TupleDomain<ColumnReference> predicate, RowSelection rows);

    /** Returns a search of the column's raw bytes, if the column is stored in a form that allows one. */
    default Optional<PageSearch> pageSearch(ColumnReference column) {
        return Optional.empty();
    }
}
