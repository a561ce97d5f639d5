/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.io.Closer;
import com.google.common.math.Quantiles;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Counts the requests of cold lookups and of a join on S3, and how many of them follow one another. */
final class LookupRequestsWorkload implements Workload {
    private static final int JOINED_KEYS = 100;
    private static final Pattern CITY = Pattern.compile("city_\\d+");

    private final ListMultimap<String, Count> counts =
            MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private SlowStore store;

    /** @param groups the number of file groups from which the lookup read data */
    private record Count(long requests, long depth, long groups) {}

    @Override
    public String name() {
        return "lookup-requests";
    }

    @Override
    public String description() {
        return "lookups that trust the index, on S3 with %d ms added to each request"
                .formatted(SlowStore.LATENCY.toMillis());
    }

    @Override
    public int defaultRounds() {
        return 21;
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {
        store = SlowStore.start("requests", launcher, services);
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        Lookups all = Lookups.of(table);
        String city = all.sample().getFirst().getLast();
        Lookups others = new Lookups(
                table,
                all.sample().stream().filter(row -> !row.getLast().equals(city)).toList());
        // Keys of that one file, which between them lie in every shard of the index.
        List<List<String>> own = all.sample().stream()
                .filter(row -> row.getLast().equals(city))
                .limit(JOINED_KEYS)
                .toList();
        String keys = own.stream().map(List::getFirst).collect(joining(","));
        String join = "SELECT %s FROM %s JOIN (SELECT text FROM UNNEST(split('%s', ',')) wanted(text)) ON uuid = text"
                .formatted(table.columnList(), table.sqlName(), keys);
        Connection cold = arena.connect(store.catalogs().cold());
        // Under the defaults, a lookup with empty caches reads the key columns of every file, whatever the index costs.
        JdbcContender.execute(cold, Lookups.trustKeys(store.catalogs().cold()));
        return Stream.of(
                        new JdbcContender(
                                "all caches empty", cold, List.of(Arena.FLUSH_CACHES), others::sql, others::answer),
                        new JdbcContender(
                                "after one lookup",
                                cold,
                                List.of(Arena.FLUSH_CACHES, all.sql(0)),
                                others::sql,
                                others::answer),
                        new JdbcContender(
                                "after the join", cold, List.of(Arena.FLUSH_CACHES, join), others::sql, others::answer),
                        new JdbcContender(
                                "join, one group", cold, List.of(Arena.FLUSH_CACHES), _ -> join, _ -> new Rows(own)))
                .<Contender>map(Counted::new)
                .toList();
    }

    @Override
    public String report(List<Timings> results) {
        StringBuilder text = new StringBuilder(Workload.super.report(results));
        text.append(
                "%n| Reader | Requests | In a row, median | In a row, most | File groups, most |%n|---|---:|---:|---:|---:|%n"
                        .formatted());
        Multimaps.asMap(counts)
                .forEach((reader, runs) -> text.append(String.format(
                        Locale.ROOT,
                        "| %s | %.0f | %.0f | %d | %d |%n",
                        reader,
                        Quantiles.median().compute(Lists.transform(runs, Count::requests)),
                        Quantiles.median().compute(Lists.transform(runs, Count::depth)),
                        Collections.max(Lists.transform(runs, Count::depth)),
                        Collections.max(Lists.transform(runs, Count::groups)))));
        return text.toString();
    }

    private final class Counted implements Contender {
        private final Contender query;

        Counted(Contender query) {
            this.query = query;
        }

        @Override
        public String name() {
            return query.name();
        }

        @Override
        public void prepare() throws SQLException {
            query.prepare();
        }

        @Override
        public Rows run(int round) throws SQLException {
            NetworkLink link = store.link();
            long before = link.requests();
            Rows rows = query.run(round);
            long groups = link.requestsAfter(before).stream()
                    .filter(NetworkLink.Request::readsData)
                    .flatMap(request -> CITY.matcher(request.target()).results().map(MatchResult::group))
                    .distinct()
                    .count();
            counts.put(name(), new Count(link.requests() - before, link.depthAfter(before), groups));
            return rows;
        }

        @Override
        public Rows expected(int round) throws SQLException {
            return query.expected(round);
        }
    }
}
