/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import io.hudinative.metadata.Counters;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.BloomFilterPruner;
import io.hudinative.split.prune.BucketPruner;
import io.hudinative.split.prune.Candidates;
import io.hudinative.split.prune.ColumnStatsPruner;
import io.hudinative.split.prune.ExpressionIndexes;
import io.hudinative.split.prune.KeyCheckPruner;
import io.hudinative.split.prune.KeyProbe;
import io.hudinative.split.prune.PartitionPruner;
import io.hudinative.split.prune.PartitionStatsPruner;
import io.hudinative.split.prune.RecordIndexPruner;
import io.hudinative.split.prune.SecondaryIndexLookup;
import io.hudinative.split.prune.SlicePruner;
import io.hudinative.split.prune.WantedKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds the slices that a scan must read. It works in waves of partitions, so the first are known long before the last. */
public final class ScanPlanner {
    public static final String PARTITIONS_CONSIDERED = "partitionsConsidered";
    public static final String PARTITIONS_DROPPED = "partitionsDropped.";
    public static final String SLICES_CONSIDERED = "slicesConsidered";
    public static final String SLICES_SELECTED = "slicesSelected";
    public static final String SLICES_DROPPED = "slicesDropped.";
    public static final String INDEX_NANOS = "indexNanos.";

    private static final int FIRST_WAVE = 32;
    private static final int LARGEST_WAVE = 1024;

    private final Snapshot snapshot;
    private final ScanRequest request;
    private final Counters counters;
    private final Optional<WantedKeys> keys;
    private final Optional<RowLimit> limit;
    private final List<SlicePruner> pruners = new ArrayList<>();
    private final List<String> partitions;
    private int nextPartition;
    private int waveSize;

    /** @param indexed gives the indexes, even where files are listed from storage */
    public ScanPlanner(Snapshot indexed, ScanRequest request, KeyProbe probe) {
        this.snapshot = request.uses(Index.FILES_INDEX) ? indexed : indexed.listedFromStorage();
        this.request = request;
        this.counters = snapshot.table().counters();
        this.limit = request.limit().stream()
                .mapToObj(rows -> new RowLimit(snapshot.table(), rows))
                .findFirst();
        this.waveSize = limit.isPresent() ? 1 : FIRST_WAVE;
        this.keys = WantedKeys.of(snapshot.definition().keys(), request.domains())
                .or(() -> SecondaryIndexLookup.create(indexed, request)
                        .flatMap(lookup -> timed(Index.SECONDARY_INDEX.label(), lookup::keys)));
        if (request.predicate().isNone()) {
            this.partitions = List.of();
            return;
        }

        // Cheapest first.
        Optional<RecordIndexPruner> recordIndex = keys.filter(_ -> RecordIndexPruner.usable(indexed, request))
                .flatMap(wanted -> timed(
                        Index.RECORD_INDEX.label(),
                        () -> RecordIndexPruner.create(indexed, snapshot, request, wanted)));
        Optional<List<String>> named = recordIndex.flatMap(RecordIndexPruner::partitions);
        recordIndex.ifPresent(pruners::add);
        BucketPruner.create(snapshot, request).filter(_ -> named.isEmpty()).ifPresent(pruners::add);
        ColumnStatsPruner.create(indexed, request, named.isPresent()).ifPresent(pruners::add);
        pruners.addAll(ExpressionIndexes.pruners(indexed, request));
        BloomFilterPruner.ofRecordKeys(indexed, request)
                .filter(_ -> keys.isPresent())
                .ifPresent(pruners::add);
        recordIndex.ifPresent(_ -> pruners.add(new KeyCheckPruner(snapshot.table(), probe)));

        List<String> all = request.fileGroups()
                .map(groups -> List.copyOf(groups.keySet()))
                .or(() -> named)
                .orElseGet(snapshot::partitions);
        counters.add(PARTITIONS_CONSIDERED, all.size());
        List<String> byPath = retain("path", all, PartitionPruner.create(snapshot, request));
        String statistics = Index.PARTITION_STATS.label();
        this.partitions = PartitionStatsPruner.create(indexed, request)
                .filter(_ -> named.isEmpty() && byPath.size() > 1)
                .flatMap(pruner -> timed(
                        statistics, () -> indexed.tryIndex(statistics, () -> retain(statistics, byPath, pruner.get()))))
                .orElse(byPath);
    }

    private List<String> retain(String reason, List<String> paths, Predicate<String> keep) {
        List<String> kept = paths.stream().filter(keep).toList();
        counters.add(PARTITIONS_DROPPED + reason, paths.size() - kept.size());
        return kept;
    }

    public boolean finished() {
        return nextPartition == partitions.size()
                || limit.filter(RowLimit::reached).isPresent();
    }

    /** It may be empty before the scan is finished. */
    public List<PlannedSlice> nextWave() {
        List<String> paths = partitions.subList(nextPartition, Math.min(partitions.size(), nextPartition + waveSize));
        nextPartition += paths.size();
        waveSize = Math.min(LARGEST_WAVE, 4 * waveSize);

        List<Candidates> wave = snapshot.slices(paths).stream()
                .map(slices -> new Candidates(slices, request.readOptimized(), keys))
                .toList();
        request.fileGroups()
                .ifPresent(groups -> wave.forEach(candidates -> candidates.retain(slice -> groups.containsEntry(
                        candidates.slices().partition(), candidates.slice(slice).fileId()))));
        counters.add(SLICES_CONSIDERED, count(wave));
        for (SlicePruner pruner : pruners) {
            List<Candidates> remaining =
                    wave.stream().filter(candidates -> candidates.count() > 0).toList();
            long before = count(remaining);
            if (before > 0) {
                timed(
                        pruner.name(),
                        () -> snapshot.tryIndex(pruner.name(), () -> {
                            pruner.prune(remaining);
                            return remaining;
                        }));
                counters.add(SLICES_DROPPED + pruner.name(), before - count(remaining));
            }
        }
        List<PlannedSlice> kept = wave.stream()
                .filter(candidates -> candidates.count() > 0)
                .flatMap(Candidates::planned)
                .toList();
        List<PlannedSlice> planned = limit.map(rows -> rows.cut(kept)).orElse(kept);
        counters.add(SLICES_SELECTED, planned.size());
        return planned;
    }

    private static long count(List<Candidates> wave) {
        return wave.stream().mapToLong(Candidates::count).sum();
    }

    private <T> T timed(String index, Supplier<T> work) {
        long start = System.nanoTime();
        try {
            return work.get();
        } finally {
            counters.add(INDEX_NANOS + index, System.nanoTime() - start);
        }
    }
}
