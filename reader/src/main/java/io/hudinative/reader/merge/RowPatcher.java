/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.type.ColumnReference;
import io.trino.spi.Page;
import java.util.List;

/** Makes one row of each chain of versions. */
interface RowPatcher {
    /** What it needs to see of each version. */
    List<ColumnReference> sourceColumns();

    List<Page> patch(PatchSources sources);
}
