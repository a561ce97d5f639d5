/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each task says when it starts, and then holds its thread until the test lets one task of its query end. */
@Timeout(60)
final class TestFairPool {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final FairPool pool = new FairPool(4, threads);
    private final BlockingQueue<String> started = new LinkedBlockingQueue<>();
    private final Map<String, Semaphore> gates = new ConcurrentHashMap<>();

    @AfterEach
    void stop() {
        gates.values().forEach(gate -> gate.release(1000));
        threads.shutdownNow();
    }

    private void submit(String table, String query, int tasks) {
        Semaphore gate = gates.computeIfAbsent(query, _ -> new Semaphore(0));
        for (int task = 0; task < tasks; task++) {
            pool.of(new FairPool.Owner(table, query)).execute(() -> {
                started.add(query);
                gate.acquireUninterruptibly();
            });
        }
    }

    private void assertStarts(String... queries) throws InterruptedException {
        List<String> seen = new ArrayList<>();
        while (seen.size() < queries.length) {
            seen.add(started.take());
        }
        assertThat(seen).containsExactlyInAnyOrder(queries);
        assertThat(started.poll(50, MILLISECONDS)).isNull();
    }

    @Test
    void aTableGetsItsShareWhileAnotherHoldsEveryThread() throws InterruptedException {
        submit("sick", "a", 20);
        assertStarts("a", "a", "a", "a");
        submit("well", "b", 20);
        assertStarts("b", "b");
        gates.get("b").release();
        assertStarts("b");
        gates.get("a").release();
        assertStarts();
    }

    @Test
    void aFreeThreadGoesToTheQueryThatHasTheFewest() throws InterruptedException {
        submit("table", "long", 20);
        assertStarts("long", "long", "long", "long");
        submit("table", "short", 1);
        assertStarts();
        gates.get("long").release();
        assertStarts("short");
    }

    @Test
    void manyTablesGetNoMoreThanTwiceThePool() throws InterruptedException {
        IntStream.range(0, 30).forEach(table -> submit("table " + table, "query", 1));
        assertStarts(Collections.nCopies(8, "query").toArray(String[]::new));
        gates.get("query").release(22);
        assertStarts(Collections.nCopies(22, "query").toArray(String[]::new));
    }

    @Test
    void neitherAFailureNorAnInterruptReachesTheNextTask() {
        Executor one = new FairPool(1, threads).of(new FairPool.Owner("table", "query"));
        Semaphore gate = new Semaphore(0);
        one.execute(() -> {
            gate.acquireUninterruptibly();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("this failure is part of the test");
        });
        CompletableFuture<Boolean> interrupted = CompletableFuture.supplyAsync(Thread::interrupted, one);
        gate.release();
        assertThat(interrupted.join()).isFalse();
    }
}
