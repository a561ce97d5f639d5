/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import io.hudinative.connector.config.AccessConfig;
import io.hudinative.metadata.schema.MetaColumns;
import java.util.List;

/**
 * Says what a catalog withholds from all users. Trino applies masks and row filters above a scan and tells the
 * connector nothing of them. So wherever the server may have such rules, the connector withholds whatever could show a
 * hidden value in another way.
 *
 * @param hasRules whether the server has access control
 * @param withholdsRepeatingColumns whether no query may read the {@link #REPEATING_COLUMNS}
 * @param withholdsRanges whether statistics lack each column's extremes, which may belong to rows that a filter hides
 * @param insertsOnlyAdd whether an INSERT must leave stored rows alone, as Trino checks no right to them
 */
public record AccessPolicy(
        boolean hasRules, boolean withholdsRepeatingColumns, boolean withholdsRanges, boolean insertsOnlyAdd) {
    /** These columns repeat the values of key and partition columns, and so would show what a mask on those hides. */
    public static final List<String> REPEATING_COLUMNS =
            List.of(MetaColumns.RECORD_KEY, MetaColumns.PARTITION_PATH, "$path", "$partition");

    public boolean withholds(String column) {
        return withholdsRepeatingColumns && REPEATING_COLUMNS.contains(column);
    }

    public static AccessPolicy of(AccessConfig config) {
        boolean hasRules = config.isAssumeAccessControl() || ServerAccessControl.hasRules();
        return new AccessPolicy(
                hasRules,
                hasRules && !config.isAllowRepeatingColumns(),
                hasRules && !config.isAllowValueRanges(),
                hasRules && !config.isAllowReplacingInserts());
    }
}
