/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/**
 * The rows and columns that a caller wants of a slice. The predicate, the keys and the search only save work: other
 * rows may be returned too, so the caller must still filter.
 *
 * @param columns columns of the table, and any of the {@code RowPlace} columns that say where a row is stored
 * @param keys the record keys that a lookup wants
 * @param search a column for which the predicate may list values that are worth searching the base file for
 */
public record SliceRequest(
        FileSlice slice,
        SlicePart part,
        List<ColumnReference> columns,
        TupleDomain<ColumnReference> predicate,
        Optional<List<String>> keys,
        Optional<ValueSearch> search) {

    public static SliceRequest whole(FileSlice slice, List<ColumnReference> columns) {
        return new SliceRequest(slice, SlicePart.WHOLE, columns, TupleDomain.all(), Optional.empty(), Optional.empty());
    }
}
