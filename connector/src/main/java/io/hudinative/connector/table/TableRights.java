/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.adapter.Engine;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Trino applies its rules by table name, and so not to a system table or a table function that shows a table's values.
 * These checks do that, and refuse where a rule would have to change the rows.
 */
public final class TableRights {
    private TableRights() {}

    /** Checks the right to see something that describes a table, but shows none of its values. */
    public static void checkCanDescribe(ConnectorAccessControl access, SchemaTableName table) {
        Engine.checkCanSelect(access, table, Set.of());
    }

    /**
     * Checks the right to see the columns' values or, with no column, a figure that covers all the table's rows.
     *
     * @param reader names the system table or function that shows the values, for the message
     */
    public static void checkCanRead(
            ConnectorAccessControl access, SchemaTableName table, List<HudiColumnHandle> columns, String reader) {
        Engine.checkCanSelect(
                access, table, columns.stream().map(HudiColumnHandle::toString).collect(toImmutableSet()));
        List<ColumnSchema> schemas = columns.stream()
                .map(column -> ColumnSchema.builder()
                        .setName(column.toString())
                        .setType(column.trinoType())
                        .build())
                .distinct()
                .toList();
        if (applies(() -> access.getRowFilters(null, table).isEmpty())) {
            throw new AccessDeniedException("%s cannot apply the row filter on table %s".formatted(reader, table));
        }
        if (applies(() -> access.getColumnMasks(null, table, schemas).isEmpty())) {
            throw new AccessDeniedException("%s cannot apply the column masks on table %s".formatted(reader, table));
        }
    }

    /** Whether a rule applies. The engine does not hand rules to a connector: it throws if there are any. */
    private static boolean applies(BooleanSupplier none) {
        try {
            return !none.getAsBoolean();
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                throw e;
            }
            return true;
        }
    }
}
