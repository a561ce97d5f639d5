/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Cold aggregates on S3 and two workers, with and without their pushdown. */
final class PushdownCostWorkload implements Workload {
    private static final Map<String, String> QUESTIONS = ImmutableMap.of(
            "count(*)", "SELECT count(*) FROM %s",
            "sum and avg by partition", "SELECT city, sum(passengers), avg(fare) FROM %s GROUP BY city");

    private SlowStore store;

    @Override
    public String name() {
        return "pushdown-cost";
    }

    @Override
    public String description() {
        return "cold aggregates on S3 and two workers";
    }

    @Override
    public int defaultRounds() {
        return 11;
    }

    @Override
    public int questions() {
        return QUESTIONS.size();
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {
        store = SlowStore.start("pushdown", launcher, services);
    }

    @Override
    public Runnable startSurroundings(Arena arena, BenchmarkTable table)
            throws IOException, InterruptedException, SQLException {
        return arena.addWorker()::close;
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws SQLException {
        String catalog = store.catalogs().cold();
        IntFunction<String> sql = round ->
                Iterables.get(QUESTIONS.values(), round % QUESTIONS.size()).formatted(table.sqlName());
        Connection plain = arena.connectNative("aggregation_pushdown_enabled = false");
        List<Rows> answers = List.of(Rows.query(plain, sql.apply(0)), Rows.query(plain, sql.apply(1)));
        JdbcContender.Answer answer = round -> answers.get(round % answers.size());
        Connection off = arena.connect(catalog);
        JdbcContender.execute(off, List.of("SET SESSION %s.aggregation_pushdown_enabled = false".formatted(catalog)));
        return List.of(
                new JdbcContender("pushdown off", off, List.of(Arena.FLUSH_CACHES), sql, answer),
                new JdbcContender("defaults", arena.connect(catalog), List.of(Arena.FLUSH_CACHES), sql, answer));
    }

    @Override
    public String report(List<Timings> results) {
        return Report.byQuestion(description(), List.copyOf(QUESTIONS.keySet()), results);
    }
}
