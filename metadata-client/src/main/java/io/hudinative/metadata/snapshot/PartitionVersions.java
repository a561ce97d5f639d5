/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import io.hudinative.metadata.cache.ContentHasher;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The keys under which a snapshot's listings are cached. A partition keeps its key until a commit touches it, so that a
 * new commit costs only the partitions that it wrote to.
 *
 * @param origin a hash of the table's state when it was first loaded, or when nothing could be carried over. It is the
 *     key of every partition that has not changed since
 * @param changed for each other partition, a hash of the state in which it last changed
 */
public record PartitionVersions(HashCode origin, Map<String, HashCode> changed) {
    static PartitionVersions of(HashCode origin) {
        return new PartitionVersions(origin, Map.of());
    }

    /** Keys for listings of the same partitions that are made in another way, and so must be cached apart. */
    PartitionVersions variant(String name) {
        UnaryOperator<HashCode> apart =
                key -> new ContentHasher().add(key).add(name).hash();
        return new PartitionVersions(apart.apply(origin), Maps.transformValues(changed, apart::apply));
    }

    HashCode keyOf(String partition) {
        return changed.getOrDefault(partition, origin);
    }

    /** The keys after the step from one timeline to the next, whose visible writes are {@code commits}. */
    PartitionVersions advance(Timeline before, Timeline after, List<Commit> commits) {
        HashCode version =
                new ContentHasher().add(origin).add(after.fingerprint()).hash();
        if (!after.continues(before)) {
            return of(version).variant("after a gap");
        }
        Set<TimelineInstant> known = Set.copyOf(before.completed());
        Map<String, HashCode> next = new HashMap<>(changed);
        commits.stream()
                .filter(commit -> !known.contains(commit.instant()))
                .forEach(commit -> commit.metadata().partitions().forEach(partition -> next.put(partition, version)));
        return new PartitionVersions(origin, ImmutableMap.copyOf(next));
    }
}
