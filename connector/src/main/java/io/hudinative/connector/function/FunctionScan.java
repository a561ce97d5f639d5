/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.function;

import io.hudinative.connector.config.BundledSessionProperties;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.TableFunctionAnalysis;
import java.util.List;
import java.util.Optional;

/** A call of a table function that the planner turns into a table scan. */
public record FunctionScan(HudiTableHandle table, List<HudiColumnHandle> columns)
        implements ConnectorTableFunctionHandle {
    static List<HudiColumnHandle> visibleColumns(ConnectorSession session, HudiTableHandle table) {
        return table.definition().columns().stream()
                .filter(column -> !BundledSessionProperties.hides(session, column.toString()))
                .map(HudiColumnHandle::of)
                .toList();
    }

    TableFunctionAnalysis analysis() {
        return TableFunctionAnalysis.builder()
                .returnedType(new Descriptor(columns.stream()
                        .map(column -> new Descriptor.Field(
                                column.toString(), Optional.of(table.types().of(column))))
                        .toList()))
                .handle(this)
                .build();
    }
}
