/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.hudinative.format.time.InstantTime;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The set of instants whose files and log blocks count.
 *
 * @param archivedBefore every older instant was committed and then archived, unless it is {@code excluded}
 */
public record CommittedInstants(InstantTime archivedBefore, Set<InstantTime> completed, Set<InstantTime> excluded) {
    public boolean contains(InstantTime instant) {
        if (completed.contains(instant) || completed.contains(instant.withoutPadding())) {
            return true;
        }
        return instant.isBefore(archivedBefore) && !excluded.contains(instant);
    }

    /**
     * Returns a view without the active commits that fail the test.
     *
     * @param savepointed the active commits that are older than {@code archivedBefore}
     */
    public CommittedInstants filter(Predicate<InstantTime> visible, Set<InstantTime> savepointed) {
        return new CommittedInstants(
                archivedBefore,
                Sets.filter(completed, visible::test),
                Sets.union(excluded, Sets.filter(savepointed, time -> !visible.test(time)))
                        .immutableCopy());
    }

    /** Keeps only the active commits that wrote to one file group, so that its splits stay small. */
    public CommittedInstants narrowTo(Set<InstantTime> writers) {
        return new CommittedInstants(archivedBefore, ImmutableSet.copyOf(writers), excluded);
    }
}
