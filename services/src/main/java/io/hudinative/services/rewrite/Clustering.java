/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.rewrite;

import com.google.common.collect.Lists;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.Write;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.services.job.ClusteringTask;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.services.job.ServiceTask;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.commit.RowCommit;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.sink.TaskResult;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Rewrites each partition's small file groups as few large ones. Rows keep their commit times.
 *
 * @param sortedBy the columns by which to sort the rows, if any. All files are then rewritten, whatever their size
 */
public record Clustering(
        ManagedTable table, Coordinator coordinator, Optional<Long> smallBytes, List<ColumnReference> sortedBy) {
    // Hudi's own limit. Only the rows of one such group are sorted among each other.
    private static final long GROUP_BYTES = 2L << 30;

    private static final String STRATEGY =
            "org.apache.hudi.client.clustering.run.strategy.SparkSortAndSizeExecutionStrategy";

    public Optional<ServiceStep> begin(Function<Snapshot, List<String>> partitions) {
        LockedTable locked = Recovery.lock(table);
        List<List<FileSlice>> groups =
                locked.orRelease(() -> choose(locked.snapshot(), partitions.apply(locked.snapshot())));
        Snapshot read = locked.snapshot();
        if (groups.isEmpty()) {
            locked.close();
            return Optional.empty();
        }
        Write write = Write.begin(locked, Action.CLUSTERING, Optional.of(locked.orRelease(() -> plan(read, groups))));
        return Optional.of(ServiceStep.of(write, () -> {
            CommitSchema schema = CommitSchema.of(read);
            WritePlan plan = WritePlan.of(write, WriteMode.MERGE, read, read, schema.avro(), Optional.empty());
            List<FileSlice> replaced = groups.stream().flatMap(List::stream).toList();
            return new ServiceStep(
                    write, plan, Lists.transform(groups, slices -> new ClusteringTask(slices, sortedBy)), results -> {
                        List<TaskResult> written = Lists.transform(results, ServiceTask.Result::written);
                        new RowCommit(
                                        write,
                                        read,
                                        coordinator.newTask(plan, table, Optional.of(read)),
                                        written,
                                        TupleDomain.none())
                                .commit(
                                        new RowCommit.Outcome("CLUSTER", schema, replaced, _ -> false),
                                        _ -> Map.of(),
                                        _ -> {});
                        return Map.of(
                                "replaced_file_groups",
                                (long) replaced.size(),
                                "added_file_groups",
                                written.stream()
                                        .mapToLong(result -> result.files().size())
                                        .sum());
                    });
        }));
    }

    private List<List<FileSlice>> choose(Snapshot snapshot, List<String> partitions) {
        WriteRules.of(snapshot).checkFiles();
        new RowLayout(snapshot.definition(), CommitSchema.of(snapshot).avro());
        KeyIndex.allOf(snapshot, snapshot.definition());
        PlannedGroups planned = PlannedGroups.of(table.access(), snapshot.timeline());
        long limit = smallBytes.orElse(
                sortedBy.isEmpty()
                        ? snapshot.properties().number("hoodie.parquet.small.file.limit", 0)
                        : Long.MAX_VALUE);
        // A limit of zero only stops inserts from filling files, and leaves all the more for this service.
        long small = smallBytes.isEmpty() ? Math.max(limit, WritePlan.SMALL_FILE_BYTES) : limit;
        List<List<FileSlice>> groups = new ArrayList<>();
        for (String partition : partitions) {
            List<FileSlice> slices = snapshot.slices(partition).slices();
            ServiceStep.batches(
                            slices.stream()
                                    .filter(slice -> slice.totalBytes() < small && !planned.includes(slice))
                                    .toList(),
                            GROUP_BYTES)
                    .stream()
                    .filter(group -> group.size() > 1
                            || !sortedBy.isEmpty()
                            || !group.getFirst().logs().isEmpty())
                    .forEach(groups::add);
        }
        return groups;
    }

    /** Spark may carry out a plan that we leave, so it is complete. */
    private Bodies.HoodieRequestedReplaceMetadata plan(Snapshot read, List<List<FileSlice>> groups) {
        Function<StoredFile, String> path = file -> table.files().absolute(file.path());
        List<Bodies.HoodieClusteringGroup> inputs = groups.stream()
                .map(slices -> new Bodies.HoodieClusteringGroup(
                        slices.stream()
                                .map(slice -> new Bodies.HoodieSliceInfo(
                                        slice.partition(),
                                        slice.fileId(),
                                        slice.base()
                                                .map(_ -> path.apply(slice.firstFile()))
                                                .orElse(""),
                                        slice.logs().stream()
                                                .map(log -> path.apply(log.stored(slice.partition())))
                                                .toList(),
                                        ""))
                                .toList(),
                        Map.of(),
                        1,
                        Map.of()))
                .toList();
        Map<String, String> options = sortedBy.isEmpty()
                ? Map.of()
                : Map.of(
                        "hoodie.clustering.plan.strategy.sort.columns",
                        String.join(",", Lists.transform(sortedBy, ColumnReference::dottedName)));
        return new Bodies.HoodieRequestedReplaceMetadata(
                "CLUSTER",
                Optional.of(new Bodies.HoodieClusteringPlan(
                        inputs,
                        new Bodies.HoodieClusteringStrategy(STRATEGY, options),
                        Map.of(),
                        true,
                        Compaction.leftToHudi(read))),
                Map.of());
    }
}
