/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.NewFileNames;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Names and creates the files of one task of a write, and deletes them if the task fails. Its threads share it. */
public final class TaskFiles {
    private static final long TOKEN_PART = 1_000_000_000;

    private final WritePlan plan;
    private final RowLayout layout;
    private final WorkFiles work;
    private final long task;
    private final AtomicInteger fileCount = new AtomicInteger();
    private final AtomicLong rowCount = new AtomicLong();
    private final Queue<String> created = new ConcurrentLinkedQueue<>();
    private final Map<RecordIndex.FileGroup, Boolean> claims = new ConcurrentHashMap<>();

    /** @param task a number that no other task of the write has */
    public TaskFiles(WritePlan plan, WritableStorage storage, long task) {
        this.plan = plan;
        this.layout = new RowLayout(plan.definition(), plan.avro());
        this.work = new WorkFiles(storage, plan.time());
        this.task = task;
    }

    public WritePlan plan() {
        return plan;
    }

    public RowLayout layout() {
        return layout;
    }

    public WritableStorage storage() {
        return work.files();
    }

    NewFileNames newNames() {
        String token = "%s-%s-%s".formatted(task / TOKEN_PART, task % TOKEN_PART, fileCount.getAndIncrement());
        return new NewFileNames(plan.time(), token, plan.properties().hasCompletionTimes());
    }

    OutputStream createMarked(String path, WorkFiles.Marker type) {
        mark(path, type);
        return new BufferedOutputStream(storage().create(path));
    }

    /** Writes a change data capture file, and returns its length. */
    public long writeMarked(String path, WritableStorage.Content content) {
        mark(path, WorkFiles.Marker.CREATE);
        return storage().write(path, content);
    }

    private void mark(String path, WorkFiles.Marker type) {
        created.addAll(List.of(path, work.marker(path, type)));
        work.mark(path, type);
    }

    /** Writes a file for the coordinator into the work folder. */
    public StoredFile writeWorkFile(String purpose, WritableStorage.Content content) {
        String path = work.path("%s-%s-%s".formatted(purpose, task, fileCount.getAndIncrement()));
        created.add(path);
        return new StoredFile(path, storage().write(path, content), 0);
    }

    /** Leaves what a task of a table service has to tell the coordinator. */
    public void putResult(int number, Slice result) {
        created.add(work.result(number));
        storage().put(work.result(number), result.getBytes());
    }

    /** Whether this task may write to the file group. Only one task of a write may, and the first to ask gets it. */
    public boolean claim(RecordIndex.FileGroup group) {
        return claims.computeIfAbsent(group, work::claim);
    }

    /** Returns values of {@code _hoodie_commit_seqno} that no other row has. */
    public Block newSequenceNumbers(int count) {
        long first = rowCount.getAndAdd(count);
        Slice prefix = utf8Slice("%s_%s_".formatted(plan.time(), task));
        DynamicSliceOutput bytes = new DynamicSliceOutput(
                count * (prefix.length() + Long.toString(first + count).length()));
        int[] offsets = new int[count + 1];
        for (int row = 0; row < count; row++) {
            bytes.writeBytes(prefix);
            bytes.writeBytes(Long.toString(first + row).getBytes(ISO_8859_1));
            offsets[row + 1] = bytes.size();
        }
        return new VariableWidthBlock(count, bytes.slice(), offsets, Optional.empty());
    }

    /** Returns the rows as versions that this commit has written. */
    public Page stamp(Page rows) {
        return RowLayout.withFirst(
                rows,
                RowLayout.text(plan.time().text(), rows.getPositionCount()),
                newSequenceNumbers(rows.getPositionCount()));
    }

    /** Fails if the write has been rolled back, because the rollback may have missed this task's latest files. */
    public void checkPending(TableStorage table) {
        if (!created.isEmpty()
                && table.stat(TimelineFiles.of(storage(), plan.properties()).inflight(plan.time(), plan.action()))
                        .isEmpty()) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "The write %s to Hudi table %s has been rolled back".formatted(plan.time(), table.location()));
        }
    }

    public void deleteAll() {
        storage()
                .delete(Stream.concat(created.stream(), claims.keySet().stream().map(work::claimOf))
                        .toList());
    }
}
