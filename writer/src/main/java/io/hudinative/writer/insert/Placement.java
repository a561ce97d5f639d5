/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.insert;

import static java.util.Comparator.comparingLong;

import com.google.common.base.Suppliers;
import io.hudinative.commit.index.IndexType;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.BucketTraces;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.NewGroups;
import io.hudinative.writer.group.OldReaders;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Places rows whose keys no file group has: in their bucket, in a small file, or else in new groups. Threads may share it, each for its own partitions. */
final class Placement {
    // Rows shrink to less than this share in a Parquet file, so a small file that is filled by this measure stays below
    // the limit.
    private static final int LEAST_COMPRESSION = 2;

    private final WriteTask task;
    private final RowSpool<RecordIndex.FileGroup> changes;

    // A statement that adds no row works on a table whose buckets we cannot compute.
    private final Supplier<Optional<BucketGroups>> buckets;

    private final Map<String, Optional<SmallFile>> smallFiles = new ConcurrentHashMap<>();

    private static final class SmallFile {
        private final RecordIndex.FileGroup group;
        private long room;

        SmallFile(RecordIndex.FileGroup group, long room) {
            this.group = group;
            this.room = room;
        }
    }

    Placement(WriteTask task, RowSpool<RecordIndex.FileGroup> changes) {
        this.task = task;
        this.changes = changes;
        this.buckets = Suppliers.memoize(this::findBuckets);
    }

    void place(String partition, Page rows, NewGroups newGroups) {
        if (rows.getPositionCount() == 0) {
            return;
        }
        Optional<BucketGroups> groups = buckets.get();
        if (groups.isPresent()) {
            groups.get()
                    .split(partition, rows)
                    .forEach((group, positions) -> changes.add(group, RowLayout.take(rows, positions)));
            return;
        }
        Optional<SmallFile> small =
                smallFiles.computeIfAbsent(partition, this::claimSmallFile).filter(file -> file.room > 0);
        if (small.isEmpty() && task.plan().logsOnly()) {
            small = Optional.of(
                    new SmallFile(NewGroups.newGroup(partition), task.plan().largestFileBytes()));
            smallFiles.put(partition, small);
        }
        if (small.isPresent()) {
            small.get().room -= rows.getSizeInBytes() / LEAST_COMPRESSION;
            changes.add(small.get().group, rows);
        } else {
            newGroups.write(partition, task.files().stamp(rows));
        }
    }

    private Optional<BucketGroups> findBuckets() {
        WritePlan plan = task.plan();
        if (plan.buckets().isEmpty()
                && plan.properties().get(IndexType.KEY).isEmpty()
                && task.base().get().filter(BucketTraces::foundIn).isPresent()) {
            throw task.context()
                    .unsupported(
                            "buckets without recording their options, so Trino cannot add rows to it. Name them in hudi.config-file");
        }
        return plan.buckets().map(options -> new BucketGroups(task, options));
    }

    private Optional<SmallFile> claimSmallFile(String partition) {
        WritePlan plan = task.plan();
        ToLongFunction<FileSlice> size = FileSlice::totalBytes;
        List<FileSlice> slices = task.slices(partition);
        slices.stream().findFirst().ifPresent(task::checkNotEncrypted);
        return slices.stream()
                .filter(slice -> plan.mode() != WriteMode.OVERWRITE
                        && size.applyAsLong(slice) < plan.smallFileBytes()
                        && !task.planned().get().includes(slice))
                .sorted(comparingLong(size))
                .filter(new OldReaders(task)::allowRewrite)
                .filter(slice -> task.files().claim(RecordIndex.FileGroup.of(slice)))
                .findFirst()
                .map(slice -> new SmallFile(
                        RecordIndex.FileGroup.of(slice), plan.largestFileBytes() - size.applyAsLong(slice)));
    }
}
