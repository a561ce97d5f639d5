/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import io.hudinative.format.type.ColumnReference;
import java.util.List;

/** A question about a table's rows that can be answered for each file slice on its own, with a small result. */
public sealed interface SummaryQuery permits Aggregation, Ranking {
    /** Returns the columns of one slice's result. */
    List<ColumnReference> outputs();
}
