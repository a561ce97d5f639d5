/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import com.google.common.util.concurrent.Futures;
import io.hudinative.product.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The time in which 16 clients get through a fixed number of lookups. Throughput is its inverse. */
final class LookupThroughputWorkload implements Workload {
    private static final int CLIENTS = 16;
    private static final int LOOKUPS_PER_CLIENT = 10;

    @Override
    public String name() {
        return "lookup-throughput";
    }

    @Override
    public String description() {
        return "%d lookups from %d clients".formatted(CLIENTS * LOOKUPS_PER_CLIENT, CLIENTS);
    }

    @Override
    public int defaultRounds() {
        return 11;
    }

    @Override
    public List<BenchmarkTable> otherTables(BenchmarkTable table) {
        return List.of(BenchmarkTable.trips(1));
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        List<Connection> clients = new ArrayList<>();
        for (int client = 0; client < CLIENTS; client++) {
            clients.add(arena.connectNative());
        }
        return List.of(
                new Clients("one-row table", Lookups.of(otherTables(table).getFirst()), clients),
                new Clients("random keys", Lookups.of(table), clients));
    }

    private record Clients(String name, Lookups lookups, List<Connection> connections) implements Contender {
        @Override
        public void prepare() {}

        @Override
        public Rows run(int round) throws SQLException {
            try (ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
                List<Future<List<List<String>>>> results = IntStream.range(0, CLIENTS)
                        .mapToObj(client -> threads.submit(() -> ask(round, client)))
                        .toList();
                List<List<String>> rows = new ArrayList<>();
                for (Future<List<List<String>>> result : results) {
                    rows.addAll(Futures.getChecked(result, SQLException.class));
                }
                return new Rows(rows);
            }
        }

        private List<List<String>> ask(int round, int client) throws SQLException {
            List<List<String>> rows = new ArrayList<>();
            for (int lookup = 0; lookup < LOOKUPS_PER_CLIENT; lookup++) {
                rows.addAll(Rows.query(
                                connections.get(client),
                                lookups.sql((round * CLIENTS + client) * LOOKUPS_PER_CLIENT + lookup))
                        .values());
            }
            return rows;
        }

        @Override
        public Rows expected(int round) {
            int count = CLIENTS * LOOKUPS_PER_CLIENT;
            return new Rows(IntStream.range(round * count, (round + 1) * count)
                    .mapToObj(lookup -> lookups.answer(lookup).values().getFirst())
                    .toList());
        }
    }
}
