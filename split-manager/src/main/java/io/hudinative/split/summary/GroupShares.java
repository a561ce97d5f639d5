/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.summary;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.primitives.Ints;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.BoundedSlice;
import io.hudinative.metadata.summary.Folder;
import io.trino.spi.Page;
import io.trino.spi.predicate.NullableValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Divides an aggregation among workers. The engine takes the rows of a pushed-down aggregation as final, so all slices
 * of one group must go to one worker, together with what planning knows of that group.
 */
public final class GroupShares {
    private GroupShares() {}

    /** @param known the partial result of those slices of the share's groups that planning has answered */
    public record Share<W>(W worker, Page known, List<BoundedSlice> slices) {}

    /**
     * @param workerOf gives the worker of a slice. A group follows its first slice
     * @param loneWorker gets everything if the aggregation has no groups, or a slice's folder does not give its group
     */
    public static <W> List<Share<W>> of(
            Aggregation aggregation, AggregatePlanner.Plan plan, Function<FileSlice, W> workerOf, W loneWorker) {
        Map<Optional<List<NullableValue>>, List<BoundedSlice>> byGroup =
                plan.unread().stream().collect(groupingBy(slice -> aggregation.groupOf(Folder.of(slice.constants()))));
        if (byGroup.isEmpty() || aggregation.groups().isEmpty() || byGroup.containsKey(Optional.empty())) {
            return List.of(new Share<>(loneWorker, plan.known(), plan.unread()));
        }
        Map<List<NullableValue>, W> workers = new HashMap<>();
        Map<W, List<BoundedSlice>> slices = new LinkedHashMap<>();
        byGroup.forEach((group, members) -> {
            W worker = workerOf.apply(members.getFirst().slice());
            workers.put(group.orElseThrow(), worker);
            slices.computeIfAbsent(worker, _ -> new ArrayList<>()).addAll(members);
        });
        W anyWorker = slices.keySet().iterator().next();
        Map<W, List<Integer>> knownRows = IntStream.range(0, plan.known().getPositionCount())
                .boxed()
                .collect(groupingBy(row -> workers.getOrDefault(aggregation.groupOf(plan.known(), row), anyWorker)));
        return slices.entrySet().stream()
                .map(share -> {
                    int[] rows = Ints.toArray(knownRows.getOrDefault(share.getKey(), List.of()));
                    return new Share<>(
                            share.getKey(), plan.known().copyPositions(rows, 0, rows.length), share.getValue());
                })
                .toList();
    }
}
