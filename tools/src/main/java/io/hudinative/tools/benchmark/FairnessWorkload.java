/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Futures;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** Warm lookups on S3, while other clients of the same catalog keep aggregating another table without its caches. */
final class FairnessWorkload implements Workload {
    private final int aggregates;
    private SlowStore store;

    FairnessWorkload(int aggregates) {
        this.aggregates = aggregates;
    }

    @Override
    public String name() {
        return "fairness";
    }

    @Override
    public String description() {
        return "lookups on S3, beside %d cold aggregates of another table".formatted(aggregates);
    }

    @Override
    public int defaultRounds() {
        return 201;
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(table, ScanWorkload.NO_POSITIONS.tables(table).getFirst());
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {
        store = SlowStore.start("fairness_" + aggregates, launcher, services);
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        Connection connection = arena.connect(store.catalogs().warm());
        JdbcContender.execute(connection, List.of("ANALYZE " + table.sqlName()));
        return List.of(Lookups.of(table).contender("random key", connection));
    }

    @Override
    public Runnable startSurroundings(Arena arena, BenchmarkTable table) throws SQLException {
        String catalog = store.catalogs().warm();
        String sql = "SELECT city, count(*), sum(fare) FROM %s GROUP BY city"
                .formatted(tables(table).getLast().sqlName());
        AtomicBoolean stopped = new AtomicBoolean();
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        List<Future<Boolean>> clients = new ArrayList<>();
        for (int client = 0; client < aggregates; client++) {
            Connection connection = arena.connect(catalog);
            JdbcContender.execute(connection, List.of("SET SESSION %s.merge_cache_enabled = false".formatted(catalog)));
            clients.add(threads.submit(() -> {
                while (!stopped.get()) {
                    Rows.query(connection, sql);
                }
                return true;
            }));
        }
        return () -> {
            stopped.set(true);
            threads.close();
            clients.forEach(Futures::getUnchecked);
        };
    }
}
