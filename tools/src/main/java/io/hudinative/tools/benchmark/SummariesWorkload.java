/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.hudinative.tools.result.Rows;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** What a dashboard opens with, beside the same on a table of one file. */
record SummariesWorkload(String tableDescription, UnaryOperator<BenchmarkTable> variant) implements Workload {
    private static final Map<String, String> QUESTIONS = ImmutableMap.of(
            "count(*)",
            "SELECT count(*) FROM %1$s",
            "max of the partition column",
            "SELECT max(city) FROM %1$s",
            "its distinct values",
            "SELECT DISTINCT city FROM %1$s",
            "max of a number",
            "SELECT max(ts) FROM %1$s",
            "the last partition's sum",
            "SELECT sum(passengers) FROM %1$s WHERE city = (SELECT max(city) FROM %1$s)",
            "sum and avg",
            "SELECT sum(passengers), avg(fare) FROM %1$s",
            "count, sum and avg by partition, over ten",
            "SELECT city, count(*), sum(passengers), avg(fare) FROM %1$s WHERE city BETWEEN 'city_00' AND 'city_09' GROUP BY city",
            "the latest 100 rows",
            "SELECT %2$s FROM %1$s ORDER BY ts DESC LIMIT 100");

    @Override
    public String name() {
        return "summaries";
    }

    @Override
    public String description() {
        return "dashboard queries, " + tableDescription;
    }

    @Override
    public int defaultRounds() {
        return 21;
    }

    @Override
    public int questions() {
        return QUESTIONS.size();
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(BenchmarkTable.trips(1), variant.apply(table));
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable benchmarkTable) throws SQLException {
        BenchmarkTable table = variant.apply(benchmarkTable);
        Connection plain = arena.connectNative("aggregation_pushdown_enabled = false", "topn_pushdown_enabled = false");
        BenchmarkTable oneFile = BenchmarkTable.trips(1);
        JdbcContender.Answer answers = answers(plain, table);
        return List.of(
                new JdbcContender("one file", arena.connectNative(), sql(oneFile), answers(plain, oneFile)),
                new JdbcContender("warm", arena.connectNative(), sql(table), answers),
                new JdbcContender(
                        "cold",
                        arena.connect(Arena.Catalogs.LOCAL.cold()),
                        List.of(Arena.FLUSH_CACHES),
                        sql(table),
                        answers));
    }

    private static IntFunction<String> sql(BenchmarkTable table) {
        return round -> Iterables.get(QUESTIONS.values(), round % QUESTIONS.size())
                .formatted(table.sqlName(), table.columnList());
    }

    private static JdbcContender.Answer answers(Connection plain, BenchmarkTable table) throws SQLException {
        List<Rows> answers = new ArrayList<>();
        for (int question = 0; question < QUESTIONS.size(); question++) {
            answers.add(Rows.query(plain, sql(table).apply(question)));
        }
        return round -> answers.get(round % answers.size());
    }

    @Override
    public String report(List<Timings> results) {
        return Report.byQuestion(description(), List.copyOf(QUESTIONS.keySet()), results);
    }
}
