/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.base.Preconditions.checkState;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TinyintType.TINYINT;
import static java.util.Locale.ENGLISH;

import com.google.common.primitives.ImmutableIntArray;
import com.google.common.util.concurrent.ListenableFutureTask;
import io.airlift.concurrent.MoreFutures;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.connector.handle.RowIds;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.sink.RowSink;
import io.hudinative.writer.sink.TaskResult;
import io.trino.spi.Page;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorPageSink;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Hands the pages of one of Trino's writers to a {@link RowSink}. Files are written on the connector's threads, so that Trino's stay free. */
final class HudiPageSink implements ConnectorPageSink, ConnectorMergeSink {
    private final WriteHandle handle;
    private final Map<Integer, Set<String>> assigned;
    private final WriteTask task;
    private final RowSink rows;
    private final Executor executor;
    private final String queryId;
    private final Lock working = new ReentrantLock();
    private volatile Future<?> background = NOT_BLOCKED;
    private volatile boolean aborted;
    private volatile boolean merging;
    private volatile long writtenBytes;

    HudiPageSink(
            WriteHandle handle, Map<Integer, Set<String>> assigned, WriteTask task, Executor executor, String queryId) {
        this.handle = handle;
        this.assigned = assigned;
        this.task = task;
        this.rows = new RowSink(task);
        this.executor = executor;
        this.queryId = queryId;
    }

    @Override
    public CompletableFuture<?> appendPage(Page page) {
        return work(() -> {
                    rows.insert(handle.dataOf(page, task.layout()));
                    return rows.isFull();
                })
                ? inBackground(this::flush)
                : NOT_BLOCKED;
    }

    /** The page ends with each row's operation, the number of its case, and its row id. */
    @Override
    public void storeMergedRows(Page page) {
        merging = true;
        int columns = page.getChannelCount() - 3;
        Map<Integer, ImmutableIntArray.Builder> byCase = new LinkedHashMap<>();
        for (int position = 0; position < page.getPositionCount(); position++) {
            byCase.computeIfAbsent(
                            INTEGER.getInt(page.getBlock(columns + 1), position), _ -> ImmutableIntArray.builder())
                    .add(position);
        }
        work(() -> {
            byCase.forEach((number, positions) -> {
                int[] picked = positions.build().toArray();
                Page chosen = byCase.size() == 1 ? page : page.getPositions(picked, 0, picked.length);
                Page data = handle.dataOf(chosen, task.layout());
                switch (TINYINT.getByte(chosen.getBlock(columns), 0)) {
                    case INSERT_OPERATION_NUMBER -> rows.insert(data);
                    case DELETE_OPERATION_NUMBER -> rows.delete(data, RowIds.oldRows(chosen.getBlock(columns + 2)));
                    default ->
                        rows.update(
                                data,
                                RowIds.oldRows(chosen.getBlock(columns + 2)),
                                column -> assigned.get(number)
                                        .contains(column.root().name().toLowerCase(ENGLISH)));
                }
            });
            return rows.isFull() && flush();
        });
    }

    private boolean flush() {
        rows.flush();
        return true;
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        Supplier<Collection<Slice>> step = () -> {
            try (rows) {
                TaskResult result = rows.finish();
                writtenBytes =
                        result.files().stream().mapToLong(WrittenFile::length).sum();
                return List.of(result.encode());
            }
        };
        // Trino asks a merge for its written bytes once, as soon as this returns.
        return merging ? CompletableFuture.completedFuture(work(step)) : inBackground(step);
    }

    @Override
    public long getCompletedBytes() {
        return writtenBytes;
    }

    @Override
    public long getMemoryUsage() {
        return rows.memoryBytes();
    }

    /** Deletes the task's files, because the coordinator may have rolled the write back before they were written. */
    @Override
    public void abort() {
        aborted = true;
        background.cancel(true);
        working.lock();
        try {
            deleteFiles();
        } finally {
            working.unlock();
        }
    }

    private void deleteFiles() {
        Cleanup.attempt("close a file", task.files().storage(), rows::close);
        Cleanup.attempt("delete the files of a failed task", task.files().storage(), task.files()::deleteAll);
    }

    private <T> CompletableFuture<T> inBackground(Supplier<T> step) {
        ListenableFutureTask<T> future = ListenableFutureTask.create(() -> {
            try (ThreadContextClassLoader _ =
                    new ThreadContextClassLoader(getClass().getClassLoader())) {
                return work(step);
            }
        });
        background = future;
        executor.execute(future);
        return MoreFutures.toCompletableFuture(future);
    }

    private <T> T work(Supplier<T> step) {
        working.lock();
        try {
            checkState(!aborted, "the sink is aborted");
            return handle.guard(queryId, step);
        } catch (RuntimeException e) {
            // Trino never aborts the sink of an UPDATE, DELETE or MERGE.
            deleteFiles();
            throw e;
        } finally {
            working.unlock();
        }
    }
}
