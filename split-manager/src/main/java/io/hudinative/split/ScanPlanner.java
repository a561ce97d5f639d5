/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import com.google.common.collect.Lists;
import io.hudinative.format.Cancellation;
import io.hudinative.format.Counters;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.prune.CandidateSlices;
import io.hudinative.split.prune.ColumnStatsPruner;
import io.hudinative.split.prune.ExpressionIndexes;
import io.hudinative.split.prune.FileGroupLocator;
import io.hudinative.split.prune.KeyLookup;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.prune.PartitionPruner;
import io.hudinative.split.prune.PartitionStatsPruner;
import io.hudinative.split.prune.PlannedSlice;
import io.hudinative.split.prune.SlicePruner;
import io.hudinative.split.prune.TimeFolderPruner;
import io.hudinative.split.prune.ValueSearches;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the slices that a scan must read. The planner works through the partitions in growing batches, called waves, so
 * that the first splits can run long before the last partition is listed.
 */
public final class ScanPlanner implements Iterator<List<PlannedSlice>> {
    public static final String PARTITIONS_CONSIDERED = "partitionsConsidered";
    public static final String PARTITIONS_DROPPED = "partitionsDropped.";
    public static final String SLICES_CONSIDERED = "slicesConsidered";
    public static final String SLICES_SELECTED = "slicesSelected";
    public static final String SLICES_DROPPED = "slicesDropped.";

    private static final int FIRST_WAVE = 32;
    private static final int LARGEST_WAVE = 1024;
    // The metadata table sorts statistics by a hash of the partition, so any wave that reads them inflates nearly all
    // of a column's blocks. Such waves are therefore large.
    private static final int WAVE_WITH_STATISTICS = 32_768;

    // A slice in a wave takes about this much memory, with its planned slice and its split.
    private static final int BYTES_PER_SLICE = 400;

    private final Snapshot indexed;
    private final Snapshot snapshot;
    private final ScanRequest request;
    private final PlanningTools tools;
    private final Counters counters;

    private final PartitionFolders folders;
    private final Optional<RowLimit> limit;
    private final ValueSearches searches;
    private final List<SlicePruner> pruners = new ArrayList<>();

    private List<String> partitions = List.of();
    private int nextPartition;
    private int waveSize;
    private long bytesPerPartition;
    private long waveBytes;

    private ScanPlanner(Snapshot indexed, ScanRequest request, PlanningTools tools) {
        this.indexed = indexed;
        this.snapshot = request.uses(Index.FILES_INDEX) ? indexed : indexed.listedFromStorage();
        this.request = request;
        this.tools = tools;
        this.counters = snapshot.table().counters();

        this.folders = new PartitionFolders(
                snapshot, tools.facts().files(), request.settings().synced());
        this.limit = request.limit().stream()
                .mapToObj(
                        rows -> new RowLimit(tools.facts().files().rows()::countCertainRows, request.predicate(), rows))
                .findFirst();
        this.searches = new ValueSearches(indexed, request);
        this.waveSize = limit.isPresent() ? 1 : FIRST_WAVE;
    }

    /** Asks the key indexes, and chooses the partitions. */
    public static ScanPlanner start(Snapshot indexed, ScanRequest request, PlanningTools tools) {
        ScanPlanner planner = new ScanPlanner(indexed, request, tools);
        if (!request.predicate().isNone()) {
            planner.choosePartitions(planner.choosePruners(), _ -> true);
        }
        return planner;
    }

    /**
     * Returns a planner for the partitions that are left, under a filter that has become narrower, as when a join's
     * dynamic filter arrives late. This planner must not be used afterwards.
     */
    public ScanPlanner narrowedTo(ScanRequest narrower) {
        tools.memory().tryAdd(-waveBytes);
        ScanPlanner planner = new ScanPlanner(indexed, narrower, tools);
        if (!narrower.predicate().isNone()) {
            Set<String> left = Set.copyOf(partitions.subList(nextPartition, partitions.size()));
            planner.choosePartitions(planner.choosePruners(), left::contains);
        }
        return planner;
    }

    /** Returns the only partitions that matter, if a key index names them. */
    private Optional<List<String>> choosePruners() {
        KeyLookup lookup = KeyLookup.start(indexed, snapshot, request, tools.facts(), tools.memory());
        // Cheapest first. Time folders come last, so that no facts are asked for of slices that statistics rule out.
        lookup.locator().ifPresent(pruners::add);
        ColumnStatsPruner.create(
                        indexed,
                        request,
                        folders,
                        lookup.locator().filter(FileGroupLocator::settled).isPresent())
                .ifPresent(pruners::add);
        lookup.buckets().ifPresent(pruners::add);
        pruners.addAll(ExpressionIndexes.pruners(indexed, request, folders));
        lookup.bloomFilters().ifPresent(pruners::add);
        TimeFolderPruner.create(snapshot, request, folders, tools.facts()).ifPresent(pruners::add);
        return lookup.locator().flatMap(FileGroupLocator::partitions);
    }

    private void choosePartitions(Optional<List<String>> named, Predicate<String> among) {
        List<String> all = request
                .fileGroups()
                .map(groups -> List.copyOf(groups.keySet()))
                .or(() -> named)
                .orElseGet(snapshot::partitions)
                .stream()
                .filter(among)
                .toList();
        counters.add(PARTITIONS_CONSIDERED, all.size());
        partitions = PartitionPruner.create(folders, request).retain(all);
        counters.add(PARTITIONS_DROPPED + "path", all.size() - partitions.size());
        if (named.isEmpty() && partitions.size() > 1) {
            String statistics = Index.PARTITION_STATS.label();
            partitions = PartitionStatsPruner.create(indexed, request, folders)
                    .flatMap(pruner -> counters.timeIndex(
                            statistics,
                            () -> indexed.tryIndex(statistics, () -> retain(statistics, partitions, pruner.get()))))
                    .orElse(partitions);
        }
    }

    /** Takes the next wave's partitions: as many as there is memory for, going by the last wave, and at least one. */
    private List<String> takePartitions(boolean readsStatistics) {
        tools.memory().tryAdd(-waveBytes);
        int count = Math.min(waveSize, partitions.size() - nextPartition);
        while (count > 1 && !tools.memory().tryAdd(count * bytesPerPartition)) {
            count /= 2;
        }
        waveBytes = count > 1 ? count * bytesPerPartition : 0;
        waveSize = readsStatistics ? WAVE_WITH_STATISTICS : Math.min(LARGEST_WAVE, 4 * waveSize);
        nextPartition += count;
        return partitions.subList(nextPartition - count, nextPartition);
    }

    private List<String> retain(String reason, List<String> paths, Predicate<String> keep) {
        List<String> kept = paths.stream().filter(keep).toList();
        counters.add(PARTITIONS_DROPPED + reason, paths.size() - kept.size());
        return kept;
    }

    @Override
    public boolean hasNext() {
        return !(nextPartition == partitions.size()
                || limit.filter(RowLimit::reached).isPresent());
    }

    /** Plans the next wave. A wave can be empty although later ones are not. */
    @Override
    public List<PlannedSlice> next() {
        List<PlannedSlice> kept = prune(takePartitions(
                        limit.isEmpty() && pruners.stream().anyMatch(ColumnStatsPruner.class::isInstance)))
                .stream()
                .flatMap(candidates -> candidates.planned(constants(candidates.partition())))
                .map(searches::apply)
                .toList();
        List<PlannedSlice> planned = limit.map(rows -> rows.cut(kept)).orElse(kept);
        counters.add(SLICES_SELECTED, planned.size());
        return planned;
    }

    /** Returns the partition columns that have one value in the whole partition, with those values. */
    public List<PartitionValue> constants(String partition) {
        return folders.constants(partition);
    }

    /** Prunes the next wave, for a caller that goes on to read the statistics of the slices that are left. */
    public List<CandidateSlices> nextPartitions() {
        return prune(takePartitions(true));
    }

    private List<CandidateSlices> prune(List<String> paths) {
        List<CandidateSlices> wave = snapshot.slices(paths).stream()
                .map(slices -> new CandidateSlices(slices, request.readOptimized()))
                .toList();
        request.fileGroups()
                .ifPresent(groups -> wave.forEach(candidates -> candidates.retain(slice -> groups.containsEntry(
                        candidates.partition(), candidates.slice(slice).fileId()))));
        bytesPerPartition = BYTES_PER_SLICE * count(wave) / Math.max(1, wave.size());
        counters.add(SLICES_CONSIDERED, count(wave));
        for (SlicePruner pruner : pruners) {
            Cancellation.check();
            List<CandidateSlices> remaining =
                    wave.stream().filter(candidates -> candidates.count() > 0).toList();
            long before = count(remaining);
            if (before > 0) {
                counters.timeIndex(
                        pruner.name(),
                        () -> snapshot.tryIndex(pruner.name(), () -> {
                            pruner.prune(remaining);
                            return remaining;
                        }));
                counters.add(SLICES_DROPPED + pruner.name(), before - count(remaining));
            }
        }
        List<CandidateSlices> open =
                wave.stream().filter(candidates -> candidates.count() > 0).toList();
        folders.preferSlices(Lists.transform(
                open,
                candidates -> candidates.slice(candidates.indexes().findFirst().orElseThrow())));
        if (!hasNext()) {
            tools.facts().requestMissing();
        }
        return open;
    }

    private static long count(List<CandidateSlices> wave) {
        return wave.stream().mapToLong(CandidateSlices::count).sum();
    }
}
