/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import io.hudinative.product.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A scan of three columns of every row. Emptying the caches would spoil the warm runs, so it is a workload apart. */
record AggregateWorkload(boolean flushCaches) implements Workload {
    @Override
    public String name() {
        return flushCaches ? "aggregate-flushed" : "aggregate";
    }

    @Override
    public String description() {
        return "3-column aggregate" + (flushCaches ? ", all caches emptied before each run" : "");
    }

    @Override
    public int defaultRounds() {
        return 21;
    }

    static String query(BenchmarkTable table) {
        return "SELECT status, count(*), sum(fare), sum(passengers) FROM %s GROUP BY status".formatted(table.sqlName());
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        String sql = query(table);
        Connection bundled = arena.connectBundled();
        Connection readOptimized = arena.connectNative("read_optimized = true");
        Rows merged = table.recordedBySpark("aggregate");
        // The two readers of base files check each other.
        Rows nativeUnmerged = Rows.query(readOptimized, sql);
        Rows bundledUnmerged = Rows.query(bundled, sql);

        Contender baseline = new JdbcContender("bundled, unmerged", bundled, _ -> sql, _ -> nativeUnmerged);
        if (flushCaches) {
            return List.of(
                    baseline,
                    new JdbcContender(
                            "native, merged",
                            arena.connectNative(),
                            List.of(Arena.FLUSH_CACHES),
                            _ -> sql,
                            _ -> merged));
        }
        return List.of(
                baseline,
                new JdbcContender("native, unmerged", readOptimized, _ -> sql, _ -> bundledUnmerged),
                new JdbcContender(
                        "native, merged, cold",
                        arena.connectNative("merge_cache_enabled = false"),
                        _ -> sql,
                        _ -> merged),
                new JdbcContender("native, merged, warm", arena.connectNative(), _ -> sql, _ -> merged));
    }
}
