/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import io.hudinative.connector.config.AccessConfig;
import io.hudinative.metadata.schema.MetaColumns;
import java.util.List;

/**
 * What a catalog keeps from all users. Trino applies masks and row filters above a scan and tells the connector nothing of
 * them, so whatever could show a hidden value by another way is withheld wherever the server may have such rules.
 *
 * @param hasRules whether the server has access control
 * @param withholdsRepeatingColumns whether no query may read the {@link #REPEATING_COLUMNS}
 * @param withholdsRanges whether statistics lack each column's extremes, which may belong to rows that a filter hides
 */
public record AccessPolicy(boolean hasRules, boolean withholdsRepeatingColumns, boolean withholdsRanges) {
    /** These repeat the values of the key and partition columns, and so would show what a mask on one of those hides. */
    public static final List<String> REPEATING_COLUMNS =
            List.of(MetaColumns.RECORD_KEY, MetaColumns.PARTITION_PATH, "$path", "$partition");

    public boolean withholds(String column) {
        return withholdsRepeatingColumns && REPEATING_COLUMNS.contains(column);
    }

    public static AccessPolicy of(AccessConfig config) {
        boolean hasRules = config.isAssumeAccessControl() || ServerAccessControl.hasRules();
        return new AccessPolicy(
                hasRules, hasRules && !config.isAllowRepeatingColumns(), hasRules && !config.isAllowValueRanges());
    }
}
