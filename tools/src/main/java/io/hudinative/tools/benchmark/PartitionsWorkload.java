/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Times the search for one row by a column that is neither key nor partition, so that only statistics can find its
 * file.
 */
record PartitionsWorkload() implements Workload {
    private static final int PARTITIONS = 2000;

    @Override
    public String name() {
        return "partitions";
    }

    @Override
    public String description() {
        return "one row of a table of many partitions, by its timestamp";
    }

    @Override
    public int defaultRounds() {
        return 11;
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(variant(table));
    }

    static BenchmarkTable variant(BenchmarkTable table) {
        long partitions = Math.min(PARTITIONS, table.rows() / 2500);
        return BenchmarkTable.variant(100 * partitions, "partitions_" + partitions, "partitions=" + partitions);
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable benchmarkTable) throws IOException, SQLException {
        BenchmarkTable table = tables(benchmarkTable).getFirst();
        Lookups lookups = Lookups.of(table);
        IntFunction<String> sql = round -> "SELECT %s FROM %s WHERE ts = %s"
                .formatted(
                        table.columnList(),
                        table.sqlName(),
                        lookups.answer(round).values().getFirst().get(1));
        Connection readOptimized = arena.connectNative("read_optimized = true");
        return List.of(
                new JdbcContender(
                        "bundled, unmerged",
                        arena.connectBundled(),
                        sql,
                        round -> Rows.query(readOptimized, sql.apply(round))),
                new JdbcContender(
                        "native, merged, cold",
                        arena.connect(Arena.Catalogs.LOCAL.cold()),
                        List.of(Arena.FLUSH_CACHES),
                        sql,
                        lookups::answer),
                new JdbcContender("native, merged, warm", arena.connectNative(), sql, lookups::answer));
    }
}
