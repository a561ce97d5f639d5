/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static java.util.Comparator.comparingInt;

import io.airlift.log.Logger;
import io.hudinative.format.Parallel;
import io.opentelemetry.context.Context;
import io.trino.spi.connector.ConnectorSession;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/**
 * A thread pool that tables share evenly, as do the queries of one table. A free thread goes to the table that has the
 * fewest, and there to the query that has the fewest.
 *
 * <p>A running task cannot be made to give its thread back, and one that waits for a hanging store keeps it for long.
 * So a table that has less than its even share gets a thread even if all are taken, up to twice the pool's size in all.
 */
public final class FairPool {
    private final int size;
    private final ExecutorService threads;
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private int running;

    /** Says whose work a task is. */
    public record Owner(String table, String query) {
        public static Owner of(ConnectorSession session, String location) {
            return new Owner(location, session.getQueryId());
        }
    }

    private static final class Table {
        private final Map<String, Query> queries = new LinkedHashMap<>();
        private int running;
        private int waiting;
    }

    private static final class Query {
        private final Deque<Task> waiting = new ArrayDeque<>();
        private int running;
    }

    private record Task(Owner owner, Runnable work) {}

    /** @param threads makes threads as they are needed, and lets idle ones end */
    FairPool(int size, ExecutorService threads) {
        this.size = size;
        this.threads = threads;
    }

    public Executor of(Owner owner) {
        return work -> submit(new Task(owner, Context.current().wrap(work)));
    }

    /** Returns the share of this pool with which one task may work on several things at once. */
    public Parallel parallel(Owner owner, int width) {
        return new Parallel(of(owner), Math.min(width, size));
    }

    private synchronized void submit(Task task) {
        Table table = tables.computeIfAbsent(task.owner().table(), _ -> new Table());
        table.queries
                .computeIfAbsent(task.owner().query(), _ -> new Query())
                .waiting
                .add(task);
        table.waiting++;
        startAll();
    }

    private void startAll() {
        for (Optional<Task> next = take(); next.isPresent(); next = take()) {
            Task first = next.get();
            threads.execute(() -> work(first));
        }
    }

    private void work(Task first) {
        for (Task task = first; task != null; task = finish(task).orElse(null)) {
            try {
                task.work().run();
            } catch (RuntimeException | Error e) {
                Logger.get(FairPool.class)
                        .error(e, "A task of query %s failed", task.owner().query());
            }
            // An interrupt that cancelled this task must not reach the next one.
            Thread.interrupted();
        }
    }

    /** Returns the next task for the thread that has finished this one. */
    private synchronized Optional<Task> finish(Task task) {
        Table table = tables.get(task.owner().table());
        Query query = table.queries.get(task.owner().query());
        running--;
        table.running--;
        query.running--;
        if (query.running == 0 && query.waiting.isEmpty()) {
            table.queries.remove(task.owner().query());
        }
        if (table.queries.isEmpty()) {
            tables.remove(task.owner().table());
        }
        Optional<Task> next = take();
        startAll();
        return next;
    }

    private Optional<Task> take() {
        Table table = tables.values().stream()
                .filter(candidate -> candidate.waiting > 0)
                .min(comparingInt(candidate -> candidate.running))
                .orElse(null);
        if (table == null
                || threads.isShutdown()
                || (running >= size && (running >= 2 * size || table.running >= Math.max(1, size / tables.size())))) {
            return Optional.empty();
        }
        Query query = table.queries.values().stream()
                .filter(candidate -> !candidate.waiting.isEmpty())
                .min(comparingInt(candidate -> candidate.running))
                .orElseThrow();
        Task task = query.waiting.remove();
        running++;
        table.running++;
        table.waiting--;
        query.running++;
        // Among those with equally many threads the first is taken, so the one that was just served goes to the end.
        tables.put(task.owner().table(), tables.remove(task.owner().table()));
        table.queries.put(
                task.owner().query(), table.queries.remove(task.owner().query()));
        return Optional.of(task);
    }
}
