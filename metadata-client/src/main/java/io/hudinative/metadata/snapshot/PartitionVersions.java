/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Which partitions have changed since a table was first loaded, so that a new commit costs only what it touched.
 *
 * @param epoch changes when nothing can be carried over
 */
public record PartitionVersions(long epoch, Map<String, Long> changed) {
    private static final AtomicLong NEXT = new AtomicLong();

    static PartitionVersions fresh() {
        return new PartitionVersions(NEXT.incrementAndGet(), Map.of());
    }

    /** The same versions, for results that must be cached apart. */
    PartitionVersions mirrored() {
        return new PartitionVersions(-epoch, Maps.transformValues(changed, version -> -version));
    }

    long of(String partition) {
        return changed.getOrDefault(partition, epoch);
    }

    /** The versions after the step from one timeline to the next, whose visible writes are {@code commits}. */
    PartitionVersions advance(Timeline before, Timeline after, List<Commit> commits) {
        Set<TimelineInstant> known = Set.copyOf(before.completed());
        if (!after.continues(before)) {
            return fresh();
        }
        long version = NEXT.incrementAndGet();
        Map<String, Long> next = new HashMap<>(changed);
        commits.stream()
                .filter(commit -> !known.contains(commit.instant()))
                .forEach(commit -> commit.metadata().partitions().forEach(partition -> next.put(partition, version)));
        return new PartitionVersions(epoch, ImmutableMap.copyOf(next));
    }
}
