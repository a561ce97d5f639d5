/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** TPC-H's tables, from Trino's generator. Of lineitem and orders, a tenth of the rows is updated in logs. */
final class TpchTables {
    private static final Map<String, String> COMPOSITE_KEYS =
            Map.of("lineitem", "l_orderkey,l_linenumber", "partsupp", "ps_partkey,ps_suppkey");
    private static final Set<String> UPDATED = Set.of("lineitem", "orders");

    private TpchTables() {}

    /** @param scale the TPC-H scale factor, in thousandths */
    static List<BenchmarkTable> of(long scale) {
        return TpchTable.getTables().stream().map(table -> table(table, scale)).toList();
    }

    private static BenchmarkTable table(TpchTable<?> table, long scale) {
        String name = table.getTableName();
        List<BenchmarkTable.Column> columns = table.getColumns().stream()
                .map(column -> new BenchmarkTable.Column(column.getColumnName(), type(column)))
                .toList();
        BenchmarkTable.Recipe recipe = scratch -> {
            Files.copy(BenchmarkTable.scenario("tpch"), scratch.resolve(name + ".sql"));
            Path source = scratch.resolve("rows.csv");
            Files.write(source, Iterables.transform(table.createGenerator(scale / 1000.0, 1, 1), TpchEntity::toLine));
            return List.of(
                    "source=" + source,
                    "columns="
                            + columns.stream()
                                    .map(column -> column.name() + " " + column.type())
                                    .collect(joining(", ")),
                    "key="
                            + COMPOSITE_KEYS.getOrDefault(
                                    name, columns.getFirst().name()),
                    "type=" + (UPDATED.contains(name) ? "MERGE_ON_READ" : "COPY_ON_WRITE"),
                    "updated=" + (UPDATED.contains(name) ? 10 : 0));
        };
        return new BenchmarkTable("tpch_" + scale, name, 0, recipe, columns, Optional.empty());
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "bigint";
            case INTEGER -> "int";
            case DATE -> "date";
            case DOUBLE -> "decimal(12,2)";
            case VARCHAR -> "string";
        };
    }
}
