/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Lookups against the least that Trino can do for the same query: a table of one row. */
final class LookupFloorWorkload implements Workload {
    @Override
    public String name() {
        return "lookup-floor";
    }

    @Override
    public String description() {
        return "point lookup against a one-row table";
    }

    @Override
    public int defaultRounds() {
        return 101;
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(BenchmarkTable.trips(1), table, BenchmarkTable.trips(table.rows() / 10));
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        Lookups lookups = Lookups.of(table);
        Lookups tenth = Lookups.of(tables(table).getLast());
        String cold = Arena.Catalogs.LOCAL.cold();
        Connection trusting = arena.connect(cold);
        JdbcContender.execute(trusting, Lookups.trustKeys(cold));
        Connection restarted = arena.connect(Arena.RESTARTED);
        JdbcContender.execute(restarted, List.of("ANALYZE " + table.sqlName()));
        return List.of(
                Lookups.of(tables(table).getFirst()).contender("one-row table", arena.connectNative()),
                lookups.contender("random key", arena.connectNative()),
                tenth.contender("a tenth of the table", arena.connectNative()),
                new JdbcContender(
                        "only facts on disk", restarted, List.of(Arena.RESTART), lookups::sql, lookups::answer),
                new JdbcContender(
                        "all caches empty",
                        arena.connect(cold),
                        List.of(Arena.FLUSH_CACHES),
                        lookups::sql,
                        lookups::answer),
                new JdbcContender(
                        "empty, keys trusted", trusting, List.of(Arena.FLUSH_CACHES), lookups::sql, lookups::answer),
                absent("absent key", arena, lookups),
                absent("absent, in a tenth", arena, tenth),
                new JdbcContender(
                        "a key's history", arena.connectNative(), round -> history(lookups, round), lookups::answer));
    }

    private static Contender absent(String name, Arena arena, Lookups lookups) throws SQLException {
        return new JdbcContender(
                name,
                arena.connectNative(),
                round -> lookups.sql(UUID.nameUUIDFromBytes(("absent " + round).getBytes(UTF_8))
                        .toString()),
                _ -> new Rows(List.of()));
    }

    /** Returns a query for a key's last change in the change feed, which is the key's current row. */
    private static String history(Lookups lookups, int round) {
        BenchmarkTable table = lookups.table();
        return """
        SELECT %s FROM TABLE(system.table_changes('%s', '%s', '0')) WHERE uuid = '%s'
        ORDER BY _commit_instant DESC, _change_type LIMIT 1""".formatted(table.columnList(), table.schema(), table.name(), lookups.key(round));
    }
}
