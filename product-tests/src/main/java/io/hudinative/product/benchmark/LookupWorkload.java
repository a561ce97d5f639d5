/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import io.hudinative.product.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/** One whole row by its key, with another key in each round. */
final class LookupWorkload implements Workload {
    @Override
    public String name() {
        return "lookup";
    }

    @Override
    public String description() {
        return "point lookup by random key";
    }

    @Override
    public int defaultRounds() {
        return 101;
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        List<List<String>> sample =
                new ArrayList<>(table.recordedBySpark("lookups").values());
        Collections.shuffle(sample, new Random(1));
        IntFunction<List<String>> row = round -> sample.get(round % sample.size());
        IntFunction<String> sql = round -> "SELECT %s FROM %s WHERE uuid = '%s'"
                .formatted(table.columnList(), table.sqlName(), row.apply(round).getFirst());
        JdbcContender.Answer merged = round -> new Rows(List.of(row.apply(round)));
        Connection readOptimized = arena.connectNative("read_optimized = true");

        // A fresh start, so that what an earlier workload cached does not count for this one.
        JdbcContender.execute(readOptimized, List.of(Arena.FLUSH_CACHES));
        // The cold runs take their keys from the sample's other half, or they would load blocks for the warm ones.
        int half = sample.size() / 2;
        return List.of(
                new JdbcContender(
                        "bundled, unmerged",
                        arena.connectBundled(),
                        sql,
                        round -> Rows.query(readOptimized, sql.apply(round))),
                new JdbcContender(
                        "native, merged, cold",
                        arena.connectNative("merge_cache_enabled = false"),
                        round -> sql.apply(round + half),
                        round -> merged.in(round + half)),
                new JdbcContender("native, merged, warm", arena.connectNative(), sql, merged),
                new JdbcContender(
                        "SELECT 1", arena.connectNative(), _ -> "SELECT 1", _ -> new Rows(List.of(List.of("1")))));
    }
}
