/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes an {@link IndexAudit}. It streams the indexes and the table's keys once each, and compares their
 * {@link SetDigest digests}, so its memory grows with the number of file groups and not with the number of rows.
 */
public final class IndexAuditor {
    private final Snapshot snapshot;
    private final FileFacts facts;
    private final MetadataTable.Pinned pinned;
    private final MetadataTable metadata;
    private final List<ColumnReference> indexedColumns;
    private final Map<RecordIndex.FileGroup, SetDigest> indexedKeys = new HashMap<>();
    private final List<SetDigest> indexedValues;
    private final List<SetDigest> actualValues;
    private final Map<RecordIndex.FileGroup, IndexAudit.Verdict> verdicts = new HashMap<>();
    private int unreadShards;

    private IndexAuditor(Snapshot snapshot, FileFacts facts, MetadataTable current) {
        this.snapshot = snapshot;
        this.facts = facts;
        this.indexedColumns = SecondaryIndex.usableColumns(current, snapshot.definition());
        List<String> partitions = Lists.newArrayList(RecordIndex.PARTITION);
        indexedColumns.forEach(column ->
                partitions.add(SecondaryIndex.on(current, column).orElseThrow().partition()));
        this.pinned = current.pin(partitions);
        this.metadata = pinned.open(snapshot.table());
        this.indexedValues =
                Stream.generate(SetDigest::new).limit(indexedColumns.size()).toList();
        this.actualValues =
                Stream.generate(SetDigest::new).limit(indexedColumns.size()).toList();
    }

    /** @param checks those of a scan of the table's present state */
    public static void request(BackgroundChecks checks) {
        checks.request("indexes", IndexAuditor::steps);
    }

    /** Returns the steps of an audit, which are none if the table has no record index or is larger than the limit. */
    public static List<Runnable> steps(Snapshot snapshot, FileFacts facts, long maxBytes) {
        return snapshot.currentIndex(RecordIndex.PARTITION)
                .map(current -> new IndexAuditor(snapshot, facts, current).steps(maxBytes))
                .orElse(List.of());
    }

    /** Returns the columns whose secondary indexes an audit covers, or empty if there is nothing to audit. */
    public static Optional<List<ColumnReference>> indexedColumns(Snapshot snapshot) {
        return snapshot.currentIndex(RecordIndex.PARTITION)
                .filter(_ -> snapshot.definition().keys().stored())
                .map(current -> SecondaryIndex.usableColumns(current, snapshot.definition()));
    }

    private List<Runnable> steps(long maxBytes) {
        List<FileSlice> slices = snapshot.allSlices(snapshot.partitions()).toList();
        if (slices.stream().mapToLong(FileSlice::totalBytes).sum() > maxBytes) {
            return List.of();
        }
        List<Runnable> steps = new ArrayList<>();
        RecordIndex index = new RecordIndex(metadata);
        for (FileSlice shard : metadata.shards(RecordIndex.PARTITION)) {
            steps.add(readShard(() -> index.forEachEntry(
                    shard,
                    (key, group) -> indexedKeys
                            .computeIfAbsent(group, _ -> new SetDigest())
                            .add(key))));
        }
        Streams.forEachPair(indexedColumns.stream(), indexedValues.stream(), (column, digest) -> {
            SecondaryIndex secondary = SecondaryIndex.on(metadata, column).orElseThrow();
            for (FileSlice shard : metadata.shards(secondary.partition())) {
                steps.add(readShard(
                        () -> secondary.forEachEntry(shard, (value, key) -> digest.add(value, utf8Slice(key)))));
            }
        });
        slices.forEach(slice -> steps.add(ifIndexesWereRead(() -> judge(slice))));
        steps.add(ifIndexesWereRead(this::publish));
        return steps;
    }

    private Runnable readShard(Runnable read) {
        unreadShards++;
        return () -> {
            read.run();
            unreadShards--;
        };
    }

    private Runnable ifIndexesWereRead(Runnable step) {
        return () -> {
            if (unreadShards == 0) {
                step.run();
            }
        };
    }

    /** A slice that cannot be read gets no verdict, and so every lookup goes to it. */
    private void judge(FileSlice slice) {
        SliceDigest digest = SliceDigest.of(facts, slice, indexedColumns);
        RecordIndex.FileGroup group = RecordIndex.FileGroup.of(slice);
        long doubtful = digest.keys().differences(indexedKeys.getOrDefault(group, new SetDigest()));
        verdicts.put(group, new IndexAudit.Verdict(slice, doubtful, digest.spelled()));
        Streams.forEachPair(actualValues.stream(), digest.values().stream(), SetDigest::addAll);
    }

    private void publish() {
        Map<ColumnReference, Long> doubtfulValues = Maps.toMap(indexedColumns, column -> {
            int number = indexedColumns.indexOf(column);
            return actualValues.get(number).differences(indexedValues.get(number));
        });
        new IndexAudit(snapshot.timeline().fingerprint(), pinned, Map.copyOf(verdicts), doubtfulValues)
                .publish(snapshot);
    }
}
