/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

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
        return 31;
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        Lookups lookups = Lookups.of(table);
        Connection readOptimized = arena.connectNative("read_optimized = true");

        return List.of(
                new JdbcContender(
                        "bundled, unmerged",
                        arena.connectBundled(),
                        lookups::sql,
                        round -> Rows.query(readOptimized, lookups.sql(round))),
                new JdbcContender(
                        "native, merged, cold",
                        arena.connect(Arena.Catalogs.LOCAL.cold()),
                        List.of(Arena.FLUSH_CACHES),
                        lookups::sql,
                        lookups::answer),
                lookups.contender("native, merged, warm", arena.connectNative()),
                new JdbcContender(
                        "SELECT 1", arena.connectNative(), _ -> "SELECT 1", _ -> new Rows(List.of(List.of("1")))));
    }
}
