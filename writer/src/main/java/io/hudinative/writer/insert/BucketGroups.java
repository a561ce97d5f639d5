/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.insert;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WriteRules;
import io.trino.spi.Page;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Gives each new row of a bucketed table the file group of its bucket. */
final class BucketGroups {
    private final WriteTask task;
    private final BucketOptions options;
    private final List<ColumnReference> fields;

    BucketGroups(WriteTask task, BucketOptions options) {
        new WriteRules(
                        task.context().table().location(),
                        task.plan().properties(),
                        task.plan().definition())
                .checkBuckets(options);
        this.task = task;
        this.options = options;
        this.fields = options.fields(task.plan().definition().keys()).orElseThrow();
    }

    Map<RecordIndex.FileGroup, IntArrayList> split(String partition, Page rows) {
        BucketLayout.Buckets buckets = buckets(partition);
        Page values = task.layout().select(rows, fields);
        Map<String, IntArrayList> byBucket = new HashMap<>();
        for (int position = 0; position < rows.getPositionCount(); position++) {
            List<String> texts = RecordKeys.plainTexts(fields, values, position);
            if (texts.contains(null) || !BucketOptions.plain(texts)) {
                throw task.context()
                        .unsupported(
                                "buckets, and Hudi's releases put a key in different ones if its columns %s are null or empty, begin with __, or hold a colon or a comma"
                                        .formatted(fields));
            }
            byBucket.computeIfAbsent(buckets.ofValues().apply(texts), _ -> new IntArrayList())
                    .add(position);
        }
        Map<String, FileSlice> existing = new HashMap<>();
        slices(partition).forEach(slice -> existing.put(buckets.ofFileId().apply(slice.fileId()), slice));
        return byBucket.entrySet().stream()
                .collect(toImmutableMap(
                        bucket -> existing.containsKey(bucket.getKey())
                                ? RecordIndex.FileGroup.of(existing.get(bucket.getKey()))
                                : newGroup(partition, bucket.getKey()),
                        Map.Entry::getValue));
    }

    private BucketLayout.Buckets buckets(String partition) {
        Timeline timeline = task.base().get().map(Snapshot::timeline).orElse(Timeline.of(List.of()));
        return new BucketLayout(task.context().table(), timeline, options)
                .of(PartitionSlices.of(partition, slices(partition)))
                .orElseThrow(() -> task.context()
                        .unsupported("file groups that do not fit its bucket options, so Trino cannot add rows to it"));
    }

    private List<FileSlice> slices(String partition) {
        return task.plan().mode() == WriteMode.OVERWRITE ? List.of() : task.slices(partition);
    }

    /** Every task of the write derives the same id, so that a bucket gets one group. */
    private RecordIndex.FileGroup newGroup(String partition, String bucket) {
        String id = UUID.nameUUIDFromBytes("%s/%s/%s"
                        .formatted(task.plan().time(), partition, bucket)
                        .getBytes(UTF_8))
                .toString();
        return new RecordIndex.FileGroup(partition, Strings.padStart(bucket, 8, '0') + id.substring(8) + "-0");
    }
}
