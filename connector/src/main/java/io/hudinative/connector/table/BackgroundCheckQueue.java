/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Runs the coordinator's background checks, which confirm that an index can be trusted, on one thread. Checks take
 * turns step by step, so a large table does not hold a small one up.
 */
public final class BackgroundCheckQueue {
    private static final Logger log = Logger.get(BackgroundCheckQueue.class);
    private static final int MAX_SUBJECTS = 10_000;
    // After a check, its subject rests this many times as long, so that a busy table is not checked without pause.
    private static final int REST_PER_WORK = 3;
    private static final Duration REST_AFTER_FAILURE = Duration.ofMinutes(1);

    private final NodeFacts facts;
    private final Executor executor;
    private final Map<Subject, State> states = Caffeine.newBuilder()
            .maximumSize(MAX_SUBJECTS)
            .executor(Runnable::run)
            .<Subject, State>build()
            .asMap();
    private final AtomicInteger pending = new AtomicInteger();
    private long flushedAt;

    /** @param scope names the table as one set of credentials sees it */
    public record Subject(String scope, String name) {}

    private sealed interface State {}

    /**
     * One query has asked for the check. A table that is queried only once is not worth it, so it waits for a second.
     */
    private record AskedBy(String queryId) implements State {}

    private record Resting(long untilNanos) implements State {}

    @Inject
    public BackgroundCheckQueue(NodeServices services, NodeFacts facts) {
        this.facts = facts;
        this.executor = services.newBackgroundThreads("check", 1);
    }

    /** Returns how many checks are waiting or under way. */
    public int pending() {
        return pending.get();
    }

    /** @param steps is called on the check thread, and only if the check is made */
    public synchronized void request(Subject subject, String queryId, Supplier<List<Runnable>> steps) {
        if (flushedAt != facts.flushes().caches()) {
            flushedAt = facts.flushes().caches();
            states.clear();
        }
        switch (states.get(subject)) {
            case Run _ -> {}
            case Resting(long untilNanos) when System.nanoTime() - untilNanos < 0 -> {}
            case AskedBy(String earlier)
            when !earlier.equals(queryId) -> {
                Run run = new Run(subject, flushedAt, steps);
                states.put(subject, run);
                pending.incrementAndGet();
                executor.execute(run);
            }
            case null, default -> states.put(subject, new AskedBy(queryId));
        }
    }

    private final class Run implements State, Runnable {
        private final Subject subject;
        private final long startedAfterFlush;
        private final Deque<Runnable> steps = new ArrayDeque<>();
        private long workNanos;
        private boolean failed;

        Run(Subject subject, long startedAfterFlush, Supplier<List<Runnable>> work) {
            this.subject = subject;
            this.startedAfterFlush = startedAfterFlush;
            steps.add(() -> steps.addAll(work.get()));
        }

        /** Takes one step, and then goes to the end of the queue. A flush of the caches ends the check. */
        @Override
        public void run() {
            if (steps.isEmpty() || startedAfterFlush != facts.flushes().caches()) {
                long restNanos = Math.max(REST_PER_WORK * workNanos, failed ? REST_AFTER_FAILURE.toNanos() : 0);
                states.replace(subject, this, new Resting(System.nanoTime() + restNanos));
                pending.decrementAndGet();
                return;
            }
            long start = System.nanoTime();
            try {
                steps.remove().run();
            } catch (RuntimeException e) {
                if (!failed) {
                    log.warn(
                            "A background check of %s failed, so queries go on reading more files: %s",
                            subject.name(), e);
                }
                failed = true;
                if (HUDI_FILESYSTEM_ERROR.matches(e)) {
                    // The other steps would wait for the same store, and hold up the checks of other tables.
                    steps.clear();
                }
            } finally {
                workNanos += System.nanoTime() - start;
                executor.execute(this);
            }
        }
    }
}
