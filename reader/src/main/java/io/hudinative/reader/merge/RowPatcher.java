/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.type.ColumnReference;
import io.trino.spi.Page;
import java.util.List;

/** Combines each chain of versions in {@link Patches} into one row. */
interface RowPatcher {
    /** Returns the columns that {@link #patch} needs from each version. */
    List<ColumnReference> sourceColumns();

    List<PatchedRows> patch(PatchSources sources);

    /** @param patches the patch that each row of the page was made from */
    record PatchedRows(Page page, List<Integer> patches) {}
}
