/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import io.hudinative.connector.access.ErrorRedaction;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A statement that writes rows, as its sinks see it.
 *
 * @param location the table's folder in its primary region
 * @param inputColumns names the channels of the pages that Trino sends
 */
public record WriteHandle(
        SchemaTableName name,
        String location,
        WritePlan plan,
        List<String> inputColumns,
        SqlTypes types,
        boolean redactsErrors)
        implements ConnectorOutputTableHandle, ConnectorInsertTableHandle {
    /** @param assigned the columns that each {@code WHEN ... UPDATE} sets, by the number of the case */
    public record Merge(HudiTableHandle table, WriteHandle write, Map<Integer, Set<String>> assigned)
            implements ConnectorMergeTableHandle {
        @Override
        public ConnectorTableHandle getTableHandle() {
            return table;
        }

        @Override
        public String toString() {
            return write.toString();
        }
    }

    /** Runs a step of the statement, and keeps what access rules may hide out of its error. */
    public <T> T guard(String queryId, Supplier<T> step) {
        ErrorRedaction errors = new ErrorRedaction(redactsErrors, queryId, name);
        return plan.mode() == WriteMode.MERGE ? errors.guardChange(step) : errors.guard(step);
    }

    /** Returns the page's values in the order and the types of the writer. */
    Page dataOf(Page page, RowLayout layout) {
        return new Page(
                page.getPositionCount(),
                layout.dataColumns().stream()
                        .map(column -> types.forWriter(column, page.getBlock(inputColumns.indexOf(column.toString()))))
                        .toArray(Block[]::new));
    }

    @Override
    public String toString() {
        return "%s at instant %s".formatted(name, plan.time());
    }
}
