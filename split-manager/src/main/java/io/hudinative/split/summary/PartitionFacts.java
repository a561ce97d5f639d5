/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FileRanges;
import io.hudinative.metadata.index.ValueRange;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Aggregate;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.WriteStat;
import io.hudinative.split.prune.CandidateSlices;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells what Hudi's column statistics and commits prove about the file slices of one partition, without a read of data.
 * Statistics can be wrong, so each method returns a value only where it is certain. Slices are named by their index in
 * the partition.
 */
final class PartitionFacts {
    // This many columns are tried for the proof of a file's row count. Each succeeds with odds of at least two in
    // three, and costs a read of the index.
    private static final int MAX_ROW_COUNTERS = 8;

    private final Snapshot snapshot;
    private final CandidateSlices candidates;
    private final Function<ColumnReference, Optional<FileRanges>> ranges;
    private final List<ColumnReference> rowCounters;
    private final Map<InstantTime, Commit> commits;
    private final Map<InstantTime, Map<String, Long>> writtenRows = new HashMap<>();

    private PartitionFacts(
            Snapshot snapshot,
            CandidateSlices candidates,
            List<ColumnReference> rowCounters,
            Map<InstantTime, Commit> commits,
            Function<ColumnReference, Optional<FileRanges>> ranges) {
        this.snapshot = snapshot;
        this.candidates = candidates;
        this.rowCounters = rowCounters;
        this.commits = commits;
        this.ranges = ranges;
    }

    /** Returns an instance for each partition. A column's statistics are read on first use, for all of them at once. */
    static List<PartitionFacts> of(Snapshot snapshot, ScanRequest request, List<CandidateSlices> wave) {
        Optional<ColumnStatsIndex> index =
                snapshot.statistics(ColumnStatsIndex.PARTITION).filter(_ -> request.uses(Index.COLUMN_STATS));
        Function<ColumnReference, Optional<List<FileRanges>>> reader =
                column -> index.filter(statistics -> statistics.counts(column))
                        .flatMap(statistics -> snapshot.tryIndex(
                                Index.COLUMN_STATS.label(),
                                () -> statistics.ranges(column, Lists.transform(wave, CandidateSlices::slices))));
        Map<ColumnReference, Optional<List<FileRanges>>> columns = new HashMap<>();
        Map<InstantTime, Commit> commits = Maps.uniqueIndex(snapshot.commits(), Commit::time);
        List<ColumnReference> rowCounters = index.stream()
                .flatMap(statistics -> snapshot.definition().columns().stream().filter(statistics::counts))
                .limit(MAX_ROW_COUNTERS)
                .toList();
        return IntStream.range(0, wave.size())
                .mapToObj(partition -> new PartitionFacts(
                        snapshot,
                        wave.get(partition),
                        rowCounters,
                        commits,
                        column -> columns.computeIfAbsent(column, reader).map(all -> all.get(partition))))
                .toList();
    }

    CandidateSlices candidates() {
        return candidates;
    }

    /** Returns the slice's result of an aggregation, if statistics give all of it exactly. */
    Optional<Page> summary(int slice, Aggregation stored) {
        // Hudi's statistics have no sums.
        boolean sums = stored.aggregates().stream().anyMatch(aggregate -> aggregate.kind() == Aggregate.Kind.TOTAL);
        OptionalLong rows = stored.groups().isEmpty() && !sums ? rows(slice) : OptionalLong.empty();
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        Block[] values = stored.aggregates().stream()
                .map(aggregate -> exact(slice, aggregate, rows.getAsLong()))
                .flatMap(Optional::stream)
                .toArray(Block[]::new);
        return values.length == stored.aggregates().size() ? Optional.of(new Page(1, values)) : Optional.empty();
    }

    /**
     * Returns the slice's row count, which is known only for a base file without logs. Hudi's statistics can count a
     * file twice, so the commit that wrote the file must agree. Once that commit is archived, the statistics themselves
     * must prove that they counted once.
     */
    OptionalLong rows(int slice) {
        FileSlice files = candidates.slice(slice);
        BaseFile base = files.base().orElse(null);
        if (base == null
                || !files.logs().isEmpty()
                || base.bootstrapSource().isPresent()
                || FileName.external(base.name())) {
            return OptionalLong.empty();
        }
        int file = candidates.slices().firstFile(slice);
        Long written =
                writtenRows.computeIfAbsent(base.instant(), this::writtenRows).get(base.name());
        for (ColumnReference column : rowCounters) {
            FileRanges counts = ranges.apply(column).orElse(null);
            // Hudi also stores a zero where it did not count.
            if (counts == null || counts.precision(file) == ValueRange.Precision.NONE || counts.valueCount(file) <= 0) {
                break;
            }
            long rows = counts.valueCount(file);
            if (written != null) {
                return written == rows ? OptionalLong.of(rows) : OptionalLong.empty();
            }
            if (counts.countedOnce(file)) {
                return OptionalLong.of(rows);
            }
        }
        return OptionalLong.empty();
    }

    private Map<String, Long> writtenRows(InstantTime instant) {
        return Stream.ofNullable(commits.get(instant))
                .flatMap(commit -> commit.metadata().writes(candidates.partition()).stream())
                .collect(toImmutableMap(WriteStat::fileName, WriteStat::rows, Math::max));
    }

    private Optional<Block> exact(int slice, Aggregate aggregate, long rows) {
        ColumnReference column = aggregate.argument().orElse(null);
        if (column == null) {
            return Optional.of(TypeUtils.writeNativeValue(BIGINT, rows));
        }
        int file = candidates.slices().firstFile(slice);
        FileRanges files = ranges.apply(column)
                .filter(known -> known.bounded(file) && known.valueCount(file) == rows)
                .orElse(null);
        if (files == null) {
            return Optional.empty();
        }
        boolean exact = files.precision(file) == ValueRange.Precision.ALL;
        if (aggregate.kind() != Aggregate.Kind.COUNT) {
            return exact
                    ? Optional.of(bound(column, files, file, aggregate.kind() == Aggregate.Kind.MAX))
                    : Optional.empty();
        }
        // Writers disagree on whether a null struct counts as a null of its fields.
        return column.depth() == 0 && (exact || files.nullCount(file) == 0)
                ? Optional.of(TypeUtils.writeNativeValue(BIGINT, rows - files.nullCount(file)))
                : Optional.empty();
    }

    /** Returns an upper or a lower bound of the slice's values in a column. Nulls are left out. */
    Optional<Block> bound(int slice, ColumnReference column, boolean upper) {
        FileRanges files = trustedRanges(slice, column).orElse(null);
        if (files == null) {
            return Optional.empty();
        }
        boolean text = column.type().kind() == HudiType.Kind.STRING;
        Comparator<Integer> order = text
                ? comparing(file -> upper ? files.maxText(file) : files.minText(file))
                : comparingLong(file -> upper ? files.max(file) : files.min(file));
        List<Integer> holding = files(slice)
                .filter(file -> !files.holdsNoRows(file) && !files.holdsOnlyNulls(file))
                .boxed()
                .toList();
        return holding.isEmpty() || !holding.stream().allMatch(files::bounded)
                ? Optional.empty()
                : Optional.of(bound(column, files, Collections.max(holding, upper ? order : order.reversed()), upper));
    }

    boolean mayHoldNulls(int slice, ColumnReference column) {
        return column.depth() > 0
                || trustedRanges(slice, column).stream()
                        .allMatch(files -> files(slice)
                                .anyMatch(file -> !files.holdsNoRows(file)
                                        && (!files.bounded(file) || files.nullCount(file) > 0)));
    }

    /**
     * Returns the column's statistics, unless they may not bound the slice's rows. A merge that computes values can
     * give one that no file holds, and the bounds of a floating-point column leave NaN out.
     */
    private Optional<FileRanges> trustedRanges(int slice, ColumnReference column) {
        boolean computed = snapshot.definition().merge().computesValues()
                && !candidates.slice(slice).logs().isEmpty();
        return computed || column.type().kind().floating() ? Optional.empty() : ranges.apply(column);
    }

    /** Returns the indexes of the slice's files that the scan reads. A read-optimized scan reads only the base file. */
    private IntStream files(int slice) {
        FileSlice read = candidates.slice(slice);
        int first = candidates.slices().firstFile(slice);
        return IntStream.range(
                first, first + (read.base().isPresent() ? 1 : 0) + read.logs().size());
    }

    private static Block bound(ColumnReference column, FileRanges files, int file, boolean upper) {
        Type type = TrinoTypes.of(column.type());
        if (column.type().kind() == HudiType.Kind.STRING) {
            return TypeUtils.writeNativeValue(type, upper ? files.maxText(file) : files.minText(file));
        }
        long number = upper ? files.max(file) : files.min(file);
        return switch (type) {
            case BooleanType _ -> TypeUtils.writeNativeValue(type, number != 0);
            case DecimalType decimal
            when !decimal.isShort() -> TypeUtils.writeNativeValue(type, Int128.valueOf(number));
            default -> TypeUtils.writeNativeValue(type, number);
        };
    }
}
