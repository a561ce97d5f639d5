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

    /** Without the active commits that fail the test. It is a view, and so costs little to make.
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

    /** The same set for a file group that only these of the active commits wrote to. */
    public CommittedInstants narrowTo(Set<InstantTime> writers) {
        return new CommittedInstants(archivedBefore, ImmutableSet.copyOf(writers), excluded);
    }
}
