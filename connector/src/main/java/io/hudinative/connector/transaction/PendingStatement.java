/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.transaction;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.slice.Slice;
import io.hudinative.format.Cancellation;
import io.hudinative.metadata.history.HistoryRange;
import io.trino.spi.connector.ConnectorSplit;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/** The write that a transaction has begun, if any. It is undone when the transaction ends, unless it has committed. */
public final class PendingStatement {
    private static final Duration UNDO_WAIT = Duration.ofSeconds(10);

    private final AtomicReference<Runnable> undo = new AtomicReference<>();
    private volatile Function<Collection<Slice>, Map<String, Long>> commit;
    private volatile Supplier<List<ConnectorSplit>> splits = List::of;
    private volatile Optional<HistoryRange> newRows = Optional.empty();
    private volatile boolean ended;

    /** @param finish takes what the sinks have returned, and gives figures for the user */
    public void begin(Runnable abort, Function<Collection<Slice>, Map<String, Long>> finish) {
        commit = finish;
        undo.set(abort);
        // The query may have been cancelled while the write waited for the lock.
        if (ended) {
            end();
        }
    }

    /** Has the statement's scan return only the rows that a range of commits wrote. */
    public void readOnlyRowsOf(HistoryRange range) {
        newRows = Optional.of(range);
    }

    public Optional<HistoryRange> newRows() {
        return newRows;
    }

    /** Sets what begins a table procedure, and gives the splits of its scan. It runs when those are first needed. */
    public void plan(Supplier<List<ConnectorSplit>> start) {
        splits = Suppliers.memoize(() -> cancellable(start));
    }

    public List<ConnectorSplit> splits() {
        return splits.get();
    }

    public Map<String, Long> finish(Collection<Slice> fragments) {
        Map<String, Long> figures = cancellable(() -> commit.apply(fragments));
        undo.set(null);
        return figures;
    }

    /** Runs a step that stops, and commits nothing more, once the statement has {@link #end ended}. */
    public <T> T cancellable(Supplier<T> step) {
        return Cancellation.watching(() -> ended, step);
    }

    public void cancellable(Runnable step) {
        Cancellation.watching(() -> ended, step);
    }

    /**
     * Undoes what has not committed. Trino calls this on the threads that enforce the limits of all queries. So it waits
     * only briefly, and an undo that takes longer, as when the table is locked, ends in the background.
     */
    public void end() {
        ended = true;
        Optional.ofNullable(undo.getAndSet(null))
                .map(Thread.ofPlatform().name("hudi-undo").daemon()::start)
                .ifPresent(thread -> Uninterruptibles.joinUninterruptibly(thread, UNDO_WAIT));
    }
}
