/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import java.util.List;

/** The columns that a change feed adds to a table's. */
public final class ChangeColumns {
    public static final ColumnReference TYPE = ColumnReference.of(HudiField.of("_change_type", HudiType.STRING));
    public static final ColumnReference INSTANT = ColumnReference.of(HudiField.of("_commit_instant", HudiType.STRING));
    /**
     * This column is added only on request, so a table may have its own column of this name. The id tells the two
     * apart.
     */
    public static final ColumnReference CURSOR =
            ColumnReference.of(HudiField.of("_commit_cursor", HudiType.STRING).withId(-2));

    public static final List<ColumnReference> ALL = List.of(TYPE, INSTANT, CURSOR);

    private ChangeColumns() {}
}
