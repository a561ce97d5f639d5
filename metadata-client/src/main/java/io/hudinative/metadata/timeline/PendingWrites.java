/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the writes that have begun and will change rows if they complete. Compactions and clusterings change none. */
public record PendingWrites(TableAccess table, Timeline timeline) {
    /** Returns the requested time of the first pending write after this time. */
    public Optional<InstantTime> firstAfter(InstantTime time) {
        return all().map(TimelineInstant::time).filter(time::isBefore).findFirst();
    }

    /** Returns the pending writes, ordered by requested time. */
    public Stream<TimelineInstant> all() {
        return timeline.instants().stream()
                .filter(TimelineInstant::pendingWrite)
                .filter(instant -> instant.is(Action.COMMIT)
                        || instant.is(Action.DELTACOMMIT)
                        || (instant.is(Action.REPLACECOMMIT) && !clusters(instant)));
    }

    /** The file ids, by partition, that a compaction is planned or running for. */
    public SetMultimap<String, String> compactedGroups() {
        SetMultimap<String, String> groups = HashMultimap.create();
        for (TimelineInstant instant : timeline.instants()) {
            if (instant.is(Action.COMPACTION) && !instant.completed()) {
                instant.readBody(table, plan -> {
                    plan.field("operations")
                            .items()
                            .forEach(operation -> groups.put(
                                    PartitionPaths.folder(
                                            operation.field("partitionPath").asString("")),
                                    operation.field("fileId").asString("")));
                    return groups;
                });
            }
        }
        return groups;
    }

    /** Before table version 8, only its plan tells a clustering from an overwrite. */
    private boolean clusters(TimelineInstant replace) {
        return replace.readBody(table, plan -> !plan.field("clusteringPlan").isNull())
                .orElse(false);
    }
}
