/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static io.trino.spi.type.RealType.REAL;

import com.google.common.collect.Lists;
import com.google.common.collect.Table;
import com.google.common.collect.Tables;
import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.ValueRange;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares the column statistics of base files with their rows. A comparison with Parquet's footers would not do,
 * because a footer omits just the bounds that Hudi gets wrong.
 */
record StatisticsCheck(Snapshot snapshot, ReadContext context) {
    Stream<Finding> run(String partition) {
        ColumnStatsIndex index = snapshot.statistics(ColumnStatsIndex.PARTITION).orElse(null);
        if (index == null) {
            return Stream.empty();
        }
        TableDefinition table = snapshot.definition();

        PartitionSlices slices = snapshot.slices(partition);
        Table<String, ColumnReference, ValueRange> recorded =
                Tables.newCustomTable(new HashMap<>(), LinkedHashMap::new);
        for (ColumnReference column : table.columns()) {
            if (index.counts(column) && !table.partitioning().columns().contains(column)) {
                index.recorded(column, slices).forEach((file, range) -> recorded.put(file, column, range));
            }
        }
        return slices.slices().stream()
                .flatMap(slice -> slice.baseOnly().stream())
                .flatMap(base -> Finding.orDamage(
                        partition,
                        () -> check(base, recorded.row(base.fileNames().getFirst()))));
    }

    private Stream<Finding> check(FileSlice base, Map<ColumnReference, ValueRange> recorded) {
        List<ColumnReference> columns = List.copyOf(recorded.keySet());
        List<ValueRange> statistics = Lists.transform(columns, recorded::get);
        long rows = 0;
        long[] nulls = new long[columns.size()];
        long[] outside = new long[columns.size()];
        try (PageStream pages = SliceReader.open(context, SliceRequest.whole(base, columns))) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                rows += page.getPositionCount();
                for (int channel = 0; channel < columns.size(); channel++) {
                    Block block = page.getBlock(channel);
                    nulls[channel] += IntStream.range(0, block.getPositionCount())
                            .filter(block::isNull)
                            .count();
                    outside[channel] += countOutside(block, columns.get(channel).type(), statistics.get(channel));
                }
            }
        }
        List<String> faults = new ArrayList<>();
        for (int channel = 0; channel < columns.size(); channel++) {
            ValueRange range = statistics.get(channel);
            ColumnReference column = columns.get(channel);
            // Hudi gives a count of zero to the types that it keeps no statistics of.
            if (range.valueCount() != 0 && (range.valueCount() != rows || range.nullCount() != nulls[channel])) {
                faults.add("column %s has %s nulls in %s rows, but %s in %s are recorded"
                        .formatted(column, nulls[channel], rows, range.nullCount(), range.valueCount()));
            }
            if (outside[channel] > 0) {
                faults.add("column %s has %s values outside its recorded bounds".formatted(column, outside[channel]));
            }
        }
        return faults.stream().map(fault -> Finding.about(Finding.Kind.STATISTICS, base.firstFile(), fault));
    }

    private static long countOutside(Block block, HudiType hudiType, ValueRange recorded) {
        Type type = TrinoTypes.of(hudiType);
        IntPredicate outside = switch (recorded.bounds().orElse(null)) {
            case ValueRange.Texts(Slice min, Slice max) ->
                position -> type.getSlice(block, position).compareTo(min) < 0
                        || type.getSlice(block, position).compareTo(max) > 0;
            case ValueRange.Numbers(long min, long max)
            when type.getJavaType() == long.class ->
                position -> type.getLong(block, position) < min || type.getLong(block, position) > max;
            case ValueRange.Doubles(double min, double max) ->
                position -> {
                    double value = type.equals(REAL) ? REAL.getFloat(block, position) : type.getDouble(block, position);
                    return value < min || value > max;
                };
            case null, default -> _ -> false;
        };
        return IntStream.range(0, block.getPositionCount())
                .filter(position -> !block.isNull(position) && outside.test(position))
                .count();
    }
}
