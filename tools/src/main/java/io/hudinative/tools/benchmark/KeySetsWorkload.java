/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** Joins to many keys on S3, beside the same with the indexes off. */
final class KeySetsWorkload implements Workload {
    private static final List<KeySet> SETS =
            List.of(new KeySet(1000, 1), new KeySet(1000, 10), new KeySet(100_000, 1), new KeySet(100_000, 10));
    private static final List<String> KEY_INDEXES = List.of("record_index", "column_stats", "bloom_filters");

    private SlowStore store;

    /** Evenly spread over the first of so many equal parts of the table. */
    private record KeySet(int keys, int parts) {
        /** Returns a join with generated keys, which are derived in the same way as in trips.sql. */
        String sql(BenchmarkTable table, BenchmarkTable joined) {
            long rows = table.rows() / parts;
            return """
                    SELECT count(*), sum(passengers) FROM %s JOIN TABLE(sequence(0, %s, %s))
                    ON uuid = regexp_replace(lower(to_hex(md5(to_utf8(CAST(sequential_number AS varchar))))),
                        '(.{8})(.{4})(.{4})(.{4})(.{12})', '$1-$2-$3-$4-$5')""".formatted(joined.sqlName(), rows - 1, Math.max(1, rows / keys));
        }

        String description() {
            return String.format(
                    Locale.ROOT, "%,d keys in %s of the file groups", keys, parts == 1 ? "all" : "1/" + parts);
        }
    }

    @Override
    public String name() {
        return "key-sets";
    }

    @Override
    public String description() {
        return "joins to many keys, on S3 with %d ms added to each request".formatted(SlowStore.LATENCY.toMillis());
    }

    @Override
    public int defaultRounds() {
        return 7;
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(table, BenchmarkTable.trips(1));
    }

    @Override
    public int questions() {
        return SETS.size();
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {
        store = SlowStore.start("key_sets", launcher, services);
        // By default, Trino passes on only the range of more than 50,000 keys.
        for (String join : List.of("dynamic-filtering.", "dynamic-filtering.partitioned.")) {
            launcher.withConfig(join + "max-distinct-values-per-driver", "1000000")
                    .withConfig(join + "range-row-limit-per-driver", "2000000")
                    .withConfig(join + "max-size-per-driver", "50MB")
                    .withConfig(join + "max-size-per-operator", "50MB");
        }
        launcher.withCoordinatorConfig("scheduler.http-client.max-response-content-length", "256MB");
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws SQLException {
        IntFunction<String> sql = round -> SETS.get(round % SETS.size()).sql(table, table);
        Connection plain = withoutIndexes(arena, Arena.Catalogs.LOCAL.warm());
        List<Rows> answers = new ArrayList<>();
        for (KeySet set : SETS) {
            answers.add(Rows.query(plain, set.sql(table, table)));
        }
        JdbcContender.Answer answer = round -> answers.get(round % SETS.size());
        // What Trino takes to make the keys and their filter.
        IntFunction<String> floor =
                round -> SETS.get(round % SETS.size()).sql(table, tables(table).getLast());
        Arena.Catalogs catalogs = store.catalogs();
        return List.of(
                new JdbcContender("indexes off, warm", withoutIndexes(arena, catalogs.warm()), sql, answer),
                new JdbcContender("warm", arena.connect(catalogs.warm()), sql, answer),
                new JdbcContender(
                        "indexes off, cold",
                        withoutIndexes(arena, catalogs.cold()),
                        List.of(Arena.FLUSH_CACHES),
                        sql,
                        answer),
                new JdbcContender("cold", arena.connect(catalogs.cold()), List.of(Arena.FLUSH_CACHES), sql, answer),
                new JdbcContender(
                        "one-row table",
                        withoutIndexes(arena, catalogs.warm()),
                        floor,
                        round -> Rows.query(plain, floor.apply(round))));
    }

    private static Connection withoutIndexes(Arena arena, String catalog) throws SQLException {
        Connection connection = arena.connect(catalog);
        JdbcContender.execute(
                connection,
                Lists.transform(KEY_INDEXES, index -> "SET SESSION %s.%s_enabled = false".formatted(catalog, index)));
        return connection;
    }

    @Override
    public String report(List<Timings> results) {
        return Report.byQuestion(description(), Lists.transform(SETS, KeySet::description), results);
    }
}
