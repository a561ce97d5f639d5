/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.catalog.RevealedColumns;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.DataFiles;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code "t$partitions"}, as the Hive connector has it: the partition columns, and a row for each partition that has
 * files. A path may not give a value, as when a timestamp column is partitioned by its day. The value of one of the
 * partition's rows is shown then.
 */
final class PartitionsTable extends TableReport {
    static final String SUFFIX = "partitions";

    private static final CacheType<SampleKey, Page> SAMPLES =
            new CacheType<>("partitionSamples", (_, row) -> row.getRetainedSizeInBytes());
    private static final int PARTITIONS_PER_BATCH = 256;

    private final CatalogTable entry;
    private final Snapshot snapshot;
    private final PartitionLayout layout;
    private final SqlTypes types;
    private final DataFiles files;

    /** @param path is present if the values come from a sample row, and so may equal those of another partition */
    private record Row(List<NullableValue> values, Optional<String> path) {}

    private record SampleKey(String scope, HashCode slices, PartitionLayout layout) {}

    private PartitionsTable(PinnedTables.PinnedTable table, PartitionLayout layout, SqlTypes types, DataFiles files) {
        super(
                table.entry().name(),
                SUFFIX,
                layout.columns().stream()
                        .map(column -> types.metadata(HudiColumnHandle.of(column), Map.of()))
                        .toList());
        this.entry = table.entry();
        this.snapshot = table.snapshot();
        this.layout = layout;
        this.types = types;
        this.files = files;
    }

    /** Returns the system table, or empty for a table without partitions. */
    static Optional<SystemTable> of(PinnedTables.PinnedTable table, SqlTypes types, DataFiles files) {
        PartitionLayout layout = table.snapshot().definition().partitioning();
        return layout.parts().isEmpty()
                ? Optional.empty()
                : Optional.of(new PartitionsTable(table, layout, types, files));
    }

    @Override
    Optional<List<HudiColumnHandle>> revealedColumns(Set<Integer> requiredColumns) {
        return Optional.of(RevealedColumns.byPaths(entry, snapshot));
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        List<String> paths = snapshot.partitions().stream()
                .filter(path -> mayMatch(layout.values(path), constraint))
                .toList();
        return Lists.partition(paths, PARTITIONS_PER_BATCH).stream()
                .map(batch -> snapshot.slices(batch).stream()
                        .filter(partition -> !partition.slices().isEmpty())
                        .toList())
                .flatMap(batch ->
                        snapshot.table().parallel().flatMap(batch, partition -> row(partition).stream()).stream())
                .distinct()
                .map(row -> Lists.transform(row.values(), NullableValue::getValue));
    }

    private boolean mayMatch(List<PartitionValue> values, TupleDomain<Integer> constraint) {
        return constraint.getDomains().orElse(Map.of()).entrySet().stream().allMatch(domain -> {
            PartitionValue value = values.get(domain.getKey());
            return !spelled(value)
                    || domain.getValue()
                            .includesNullableValue(
                                    shown(value.column(), value.value().asBlock())
                                            .getValue());
        });
    }

    /** Returns the partition's row, or empty if a value must come from a sample and all rows are deleted. */
    private Optional<Row> row(PartitionSlices partition) {
        List<PartitionValue> values = layout.values(partition.partition());
        boolean spelled = values.stream().allMatch(PartitionsTable::spelled);
        Page sample = spelled
                ? new Page(0)
                : snapshot.table()
                        .cache(SAMPLES)
                        .get(
                                new SampleKey(snapshot.table().storage().cacheScope(), partition.contentKey(), layout),
                                () -> sample(partition));
        if (!spelled && sample.getPositionCount() == 0) {
            return Optional.empty();
        }
        List<NullableValue> row = IntStream.range(0, values.size())
                .mapToObj(index -> {
                    PartitionValue value = values.get(index);
                    return shown(value.column(), spelled(value) ? value.value().asBlock() : sample.getBlock(index));
                })
                .toList();
        return Optional.of(new Row(row, spelled ? Optional.empty() : Optional.of(partition.partition())));
    }

    /** Returns one live row of the partition, or none. Slices without logs are tried first, as they need no merge. */
    private Page sample(PartitionSlices partition) {
        List<Page> found = new ArrayList<>();
        Consumer<Page> keepFirst = rows -> {
            if (found.isEmpty() && rows.getPositionCount() > 0) {
                found.add(rows.getSingleValuePage(0));
            }
        };
        for (FileSlice slice :
                ImmutableList.sortedCopyOf(comparing(slice -> !slice.logs().isEmpty()), partition.slices())) {
            if (slice.logs().isEmpty()) {
                files.visitStored(slice, layout.columns(), 1, rows -> {
                    keepFirst.accept(rows);
                    return true;
                });
            } else {
                files.visitMerged(slice, layout.columns(), keepFirst);
            }
            if (!found.isEmpty()) {
                return found.getFirst();
            }
        }
        return new Page(0);
    }

    private static boolean spelled(PartitionValue value) {
        return switch (value.certainty()) {
            case EXACT, NULL_OR_EMPTY -> true;
            case TIME_BUCKET -> false;
            case UNKNOWN -> !value.value().isNull();
        };
    }

    private NullableValue shown(ColumnReference column, Block value) {
        HudiColumnHandle handle = HudiColumnHandle.of(column);
        return new NullableValue(
                types.of(handle), TypeUtils.readNativeValue(types.of(handle), types.convert(handle, value), 0));
    }
}
