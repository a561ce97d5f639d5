/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.summary;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;

/** Opens the rows of a slice that pass the scan's enforced filter. Implementations must be thread-safe. */
public interface SliceSource {
    /** @param hint a further predicate that only saves work: rows that fail it may be left out */
    PageStream open(
            BoundedSlice slice, SlicePart part, List<ColumnReference> columns, TupleDomain<ColumnReference> hint);
}
