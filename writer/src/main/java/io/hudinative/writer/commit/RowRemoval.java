/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.reader.SliceRequest;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.Change;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Deletes the rows that have some values, on the coordinator. A refresh drops the stale part of a materialized view this way. */
final class RowRemoval {
    private RowRemoval() {}

    static void collect(WriteTask task, TupleDomain<ColumnReference> removed, RowSpool<RecordIndex.FileGroup> changes) {
        if (removed.isNone()) {
            return;
        }
        Snapshot table = task.base().get().orElseThrow();
        Map<ColumnReference, Domain> domains = removed.getDomains().orElseThrow();
        List<ColumnReference> columns = List.copyOf(domains.keySet());
        List<String> partitions = table.partitions().stream()
                .filter(path -> !Folder.of(table.definition().partitioning().values(path).stream()
                                .filter(value -> value.certainty() == PartitionValue.Certainty.EXACT)
                                .toList())
                        .remainderOf(removed)
                        .isNone())
                .toList();
        task.threads()
                .forEach(
                        table.allSlices(partitions).toList(),
                        slice -> task.read(
                                new SliceRequest(
                                        slice,
                                        SlicePart.WHOLE,
                                        task.layout().columns(),
                                        removed,
                                        Optional.empty(),
                                        Optional.empty()),
                                source -> {
                                    Page rows = source.getPage();
                                    Page values = task.layout().select(rows, columns);
                                    IntArrayList positions = IntArrayList.toList(IntStream.range(
                                                    0, rows.getPositionCount())
                                            .filter(position -> IntStream.range(0, columns.size())
                                                    .allMatch(channel -> {
                                                        Domain domain = domains.get(columns.get(channel));
                                                        return domain.includesNullableValue(TypeUtils.readNativeValue(
                                                                domain.getType(), values.getBlock(channel), position));
                                                    })));
                                    changes.add(
                                            RecordIndex.FileGroup.of(slice),
                                            Change.REMOVE.of(RowLayout.take(rows, positions)));
                                }));
    }
}
