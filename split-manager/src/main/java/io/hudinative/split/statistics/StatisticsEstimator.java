/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.statistics;

import static java.util.stream.Collectors.groupingBy;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FileRanges;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.ColumnKeys;
import io.hudinative.split.prune.PartitionPruner;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.statistics.Estimate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes the optimizer's estimates from Hudi's column statistics, which give each file's counts and bounds. It reads
 * those of a sample of the scan's partitions, and scales them up. Distinct counts come from the last {@code ANALYZE}.
 * No query's rows depend on the result.
 */
public record StatisticsEstimator(Snapshot snapshot, List<String> partitions, List<PartitionSlices> sample) {
    private static final int MAX_PARTITIONS = 64;

    public record Estimates(double rows, Map<ColumnReference, ColumnStatistics> columns) {}

    private static final class Totals {
        private long values;
        private long nulls;
        private long min = Long.MAX_VALUE;
        private long max = Long.MIN_VALUE;
        private boolean complete = true;
        private Optional<ColumnKeys.Source> minSource = Optional.empty();
        private Optional<ColumnKeys.Source> maxSource = Optional.empty();
    }

    /** Returns the estimates, or empty if nothing tells how many rows the table has. */
    public static Optional<Estimates> estimate(
            Snapshot indexed, ScanRequest request, Predicate<ColumnReference> wanted) {
        Snapshot snapshot = request.uses(Index.FILES_INDEX) ? indexed : indexed.listedFromStorage();
        List<String> partitions = PartitionPruner.estimate(snapshot, request);
        int size = Math.min(MAX_PARTITIONS, partitions.size());
        List<String> sampled = IntStream.range(0, size)
                .mapToObj(step -> partitions.get((int) ((long) step * partitions.size() / size)))
                .toList();
        StatisticsEstimator estimator = new StatisticsEstimator(snapshot, partitions, snapshot.slices(sampled));
        return snapshot.statistics(ColumnStatsIndex.PARTITION)
                .filter(_ -> request.uses(Index.COLUMN_STATS))
                .flatMap(index ->
                        snapshot.tryIndex(Index.COLUMN_STATS.label(), () -> estimator.fromStatistics(index, wanted)))
                .flatMap(estimates -> estimates)
                .or(estimator::fromSizes)
                .map(estimates -> estimator.complete(estimates, wanted));
    }

    private Optional<Estimates> fromSizes() {
        return RowsBySize.estimate(
                        snapshot,
                        sample.stream()
                                .flatMap(partition -> partition.slices().stream())
                                .toList())
                .stream()
                .mapToObj(rows -> new Estimates(scaled(rows), Map.of()))
                .findFirst();
    }

    private double scaled(double sampledRows) {
        return sample.isEmpty() ? 0 : sampledRows * partitions.size() / sample.size();
    }

    private Estimates complete(Estimates estimates, Predicate<ColumnReference> wanted) {
        Map<ColumnReference, ColumnStatistics> statistics = new HashMap<>(estimates.columns());
        AnalyzedColumns.latest(snapshot.table())
                .ifPresent(analyzed -> snapshot.definition().columns().stream()
                        .filter(wanted)
                        .forEach(column -> analyzed.refine(
                                        column, Optional.ofNullable(statistics.get(column)), estimates.rows())
                                .ifPresent(refined -> statistics.put(column, refined))));
        describePartitionColumns(statistics);
        return new Estimates(estimates.rows(), statistics);
    }

    private Optional<Estimates> fromStatistics(ColumnStatsIndex index, Predicate<ColumnReference> wanted) {
        List<ColumnReference> counted =
                snapshot.definition().columns().stream().filter(index::counts).toList();
        // The first column is always included, because every file has it, and so it counts the rows.
        List<ColumnReference> columns = counted.stream()
                .filter(column -> column.equals(counted.getFirst()) || wanted.test(column))
                .toList();
        List<Totals> totals = snapshot.table().parallel().map(columns, column -> totals(index, column));
        OptionalLong sampledRows = totals.stream()
                .filter(total -> total.complete)
                .mapToLong(total -> total.values)
                .max();
        if (sampledRows.isEmpty()) {
            return Optional.empty();
        }
        double rows = scaled((double) sampledRows.getAsLong());
        ColumnKeys keys = new ColumnKeys(snapshot.table());
        List<Boolean> readable = snapshot.table()
                .parallel()
                .map(
                        totals,
                        total -> Stream.of(total.minSource, total.maxSource)
                                .flatMap(Optional::stream)
                                .allMatch(keys::atHand));
        Map<ColumnReference, ColumnStatistics> statistics = new HashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            if (totals.get(column).values > 0 && readable.get(column)) {
                statistics.put(columns.get(column), describe(columns.get(column), totals.get(column), rows));
            }
        }
        return Optional.of(new Estimates(rows, statistics));
    }

    /**
     * Adds up a column's statistics. Log files mostly replace rows, so their counts are used only in a slice without a
     * base file. Their bounds always widen the range.
     */
    private Totals totals(ColumnStatsIndex index, ColumnReference column) {
        Totals totals = new Totals();
        boolean numeric = index.covers(column) && column.type().kind() != HudiType.Kind.STRING;
        List<FileRanges> ranges = index.ranges(column, sample);
        for (int partition = 0; partition < sample.size(); partition++) {
            PartitionSlices slices = sample.get(partition);
            FileRanges files = ranges.get(partition);
            for (int slice = 0; slice < slices.slices().size(); slice++) {
                for (int file = slices.firstFile(slice); file < slices.firstFile(slice + 1); file++) {
                    if (file == slices.firstFile(slice)
                            || slices.slices().get(slice).base().isEmpty()) {
                        totals.complete &= files.valueCount(file) >= 0;
                        totals.values += Math.max(0, files.valueCount(file));
                        totals.nulls += files.nullCount(file);
                    }
                    if (numeric && files.bounded(file)) {
                        Optional<ColumnKeys.Source> source = Optional.of(new ColumnKeys.Source(
                                slices.slices().get(slice), file - slices.firstFile(slice), column));
                        if (files.min(file) < totals.min) {
                            totals.min = files.min(file);
                            totals.minSource = source;
                        }
                        if (files.max(file) > totals.max) {
                            totals.max = files.max(file);
                            totals.maxSource = source;
                        }
                    }
                }
            }
        }
        return totals;
    }

    private ColumnStatistics describe(ColumnReference column, Totals totals, double rows) {
        ColumnStatistics.Builder statistics = ColumnStatistics.builder()
                .setNullsFraction(Estimate.of(Math.min(1, (double) totals.nulls / totals.values)));
        HudiType.Kind kind = column.type().kind();
        if (totals.min <= totals.max) {
            double scale = Math.pow(10, column.type().scale());
            if (kind != HudiType.Kind.BOOLEAN) {
                statistics.setRange(new DoubleRange(totals.min / scale, totals.max / scale));
            }
            // Hudi keeps no count of distinct values; the range bounds it.
            statistics.setDistinctValuesCount(Estimate.of(Math.min(rows, (double) totals.max - totals.min + 1)));
        }
        if (snapshot.definition().keys().fields().equals(List.of(column))
                || column.dottedName().equals(MetaColumns.RECORD_KEY)) {
            statistics.setDistinctValuesCount(Estimate.of(rows));
        }
        return statistics.build();
    }

    private void describePartitionColumns(Map<ColumnReference, ColumnStatistics> statistics) {
        PartitionLayout layout = snapshot.definition().partitioning();
        Set<PartitionValue.Certainty> certain =
                Set.of(PartitionValue.Certainty.EXACT, PartitionValue.Certainty.NULL_OR_EMPTY);
        Map<ColumnReference, List<PartitionValue>> byColumn = partitions.stream()
                .flatMap(path -> layout.values(path).stream())
                .collect(groupingBy(PartitionValue::column));
        byColumn.forEach((column, values) -> {
            if (values.stream().map(PartitionValue::certainty).allMatch(certain::contains)) {
                ColumnStatistics known = statistics.getOrDefault(column, ColumnStatistics.empty());
                long distinct = values.stream()
                        .flatMap(value -> value.text().stream())
                        .distinct()
                        .count();
                Estimate nulls = statistics.containsKey(column) ? known.getNullsFraction() : Estimate.zero();
                statistics.put(
                        column,
                        new ColumnStatistics(
                                nulls, Estimate.of((double) distinct), Estimate.unknown(), known.getRange()));
            }
        });
    }
}
