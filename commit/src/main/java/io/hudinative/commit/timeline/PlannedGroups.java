/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.timeline;

import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The file groups that a pending compaction or clustering is going to rewrite, each with that action. */
public record PlannedGroups(Map<RecordIndex.FileGroup, TimelineInstant> byGroup) {
    public static PlannedGroups of(TableAccess table, Timeline timeline) {
        Map<RecordIndex.FileGroup, TimelineInstant> groups = new HashMap<>();
        timeline.instants().stream()
                .filter(instant ->
                        instant.pendingWrite() && !instant.is(Action.COMMIT) && !instant.is(Action.DELTACOMMIT))
                .forEach(instant -> instant.readBody(table, PlannedGroups::slices)
                        .orElse(List.of())
                        .forEach(slice -> groups.put(
                                new RecordIndex.FileGroup(
                                        slice.field("partitionPath").asString(""),
                                        slice.field("fileId").asString("")),
                                instant)));
        return new PlannedGroups(groups);
    }

    private static List<AvroValue> slices(AvroValue plan) {
        return Stream.concat(
                        plan.field("operations").items().stream(),
                        plan.field("clusteringPlan").field("inputGroups").items().stream()
                                .flatMap(group -> group.field("slices").items().stream()))
                .toList();
    }

    public Optional<TimelineInstant> of(RecordIndex.FileGroup group) {
        return Optional.ofNullable(byGroup.get(group));
    }

    public boolean includes(FileSlice slice) {
        return byGroup.containsKey(RecordIndex.FileGroup.of(slice));
    }

    /** Returns the instant after which a log is named before table version 8: that of the group's newest slice, even if it is only planned. */
    public InstantTime sliceInstant(FileSlice slice) {
        return of(RecordIndex.FileGroup.of(slice))
                .filter(plan -> plan.is(Action.COMPACTION))
                .map(TimelineInstant::time)
                .orElseGet(slice::firstInstant);
    }
}
