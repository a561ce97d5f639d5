/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.ImmutableList;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What a table's folders say of its partition columns, as far as {@link FolderWitnesses} finds that they are values at
 * all. One instance serves one scan.
 */
public final class PartitionFolders {
    private static final int PARTITIONS = 8;

    private final Snapshot snapshot;
    private final FolderWitnesses witnesses;
    private final PartitionLayout layout;
    private final FolderMeaning meaning;
    private final SyncedPartitioning synced;
    private final List<ColumnReference> columns;
    private final Map<FolderWitnesses.Spelling, Boolean> verdicts = new HashMap<>();
    private List<FileSlice> preferredSlices = List.of();
    private List<String> preferredPartitions = List.of();

    public PartitionFolders(Snapshot snapshot, FileFacts facts, SyncedPartitioning synced) {
        this.snapshot = snapshot;

        this.layout = snapshot.definition().partitioning();
        this.meaning = new FolderMeaning(snapshot.properties());
        this.witnesses = new FolderWitnesses(snapshot, facts, meaning);
        this.synced = synced;
        this.columns = ImmutableList.<ColumnReference>builder()
                .addAll(layout.columns())
                .addAll(synced.extraColumns(snapshot.definition().schema()))
                .build();
    }

    /** Has the search for a witness start with these slices, which the scan reads anyway. */
    public void preferSlices(List<FileSlice> slices) {
        preferredSlices = slices;
    }

    void preferPartitions(List<String> partitions) {
        preferredPartitions = partitions;
    }

    FolderMeaning meaning() {
        return meaning;
    }

    List<ColumnReference> columns() {
        return columns;
    }

    /** Returns what a path says if the table's properties are right. This reads nothing. */
    List<PartitionValue> claimed(String path) {
        List<PartitionValue> extra = synced.values(snapshot.definition().schema(), path);
        return extra.isEmpty()
                ? layout.values(path)
                : ImmutableList.<PartitionValue>builder()
                        .addAll(layout.values(path))
                        .addAll(extra)
                        .build();
    }

    /** Returns the columns whose value the path gives for every row, whatever the partition's files hold. */
    public List<PartitionValue> constants(String path) {
        return claimed(path).stream()
                .filter(value -> value.certainty() == PartitionValue.Certainty.EXACT && confirmed(value, path))
                .toList();
    }

    /** Estimates from a few partitions whether most paths give the column's value. It only chooses between plans. */
    public boolean mostlyConstant(ColumnReference column) {
        List<String> paths = snapshot.partitions();
        int size = Math.min(PARTITIONS, paths.size());
        long constant = IntStream.range(0, size)
                .filter(step -> isConstant(column, paths.get((int) ((long) step * paths.size() / size))))
                .count();
        return 2 * constant >= size;
    }

    boolean mayBeConstant(ColumnReference column) {
        int part = layout.columns().indexOf(column);
        return part < 0
                ? columns().contains(column)
                : layout.parts().get(part).certainty() == PartitionValue.Certainty.EXACT;
    }

    boolean isConstant(ColumnReference column, String path) {
        return mayBeConstant(column)
                && constants(path).stream().anyMatch(value -> value.column().equals(column));
    }

    /** Whether a value that the path claims to be exact is to be believed. */
    boolean confirmed(PartitionValue value, String path) {
        // No file has the columns that only the metastore knows, or those that the writer leaves out.
        if (!layout.columns().contains(value.column()) || layout.droppedFromFiles()) {
            return true;
        }
        Iterable<FileSlice> read = FluentIterable.from(preferredSlices)
                .append(FluentIterable.from(preferredPartitions)
                        .limit(1)
                        .transformAndConcat(
                                partition -> snapshot.slices(partition).slices()));
        return verdicts.computeIfAbsent(
                FolderWitnesses.Spelling.of(value, path), spelling -> witnesses.believes(spelling, read));
    }
}
