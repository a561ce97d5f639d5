/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.util.concurrent.Futures;
import io.hudinative.tools.result.Rows;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Several connections that ask at once. */
record Clients(List<Connection> connections) {
    static final int COUNT = 16;

    interface Task {
        List<List<String>> run(int client, Connection connection) throws SQLException;
    }

    static Clients connect(Arena arena, String catalog) throws SQLException {
        List<Connection> connections = new ArrayList<>();
        for (int client = 0; client < COUNT; client++) {
            connections.add(arena.connect(catalog));
        }
        return new Clients(connections);
    }

    /** Runs the task on all connections at once, and returns their rows, client by client. */
    Rows runAll(Task task) throws SQLException {
        try (ExecutorService threads = Executors.newFixedThreadPool(COUNT)) {
            List<Future<List<List<String>>>> results = IntStream.range(0, COUNT)
                    .mapToObj(client -> threads.submit(() -> task.run(client, connections.get(client))))
                    .toList();
            List<List<String>> rows = new ArrayList<>();
            for (Future<List<List<String>>> result : results) {
                rows.addAll(Futures.getChecked(result, SQLException.class));
            }
            return new Rows(rows);
        }
    }
}
