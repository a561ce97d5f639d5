/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.List;
import java.util.Optional;

/**
 * The commits that decide which files belong to a snapshot.
 *
 * @param committed the instants of the snapshot, which may be fewer than those of the timeline
 * @param commits the active ones among those instants, ordered by requested time. Commits that did not write to the
 *     files in question may be left out
 */
public record CommitHistory(
        TableProperties properties,
        Timeline timeline,
        CommittedInstants committed,
        List<Commit> commits,
        ArchiveEvidence archive) {
    /** Whether each log is named for the commit that wrote it. Before table version 8, it is named for its slice. */
    boolean logsNamedForCommits() {
        // A downgrade can leave the initial version as it was.
        return properties.hasCompletionTimes() && properties.initialVersion() >= 8;
    }

    boolean archived(InstantTime instant) {
        return instant.isBefore(committed.archivedBefore())
                && committed.contains(instant)
                && timeline.find(instant).isEmpty();
    }

    /** Returns when the instant completed, or its requested time if no completion time is recorded. */
    InstantTime completionTime(InstantTime instant) {
        Optional<TimelineInstant> active = timeline.find(instant);
        return (active.isPresent() ? active.get().completionTime() : archive.completionTime(instant)).orElse(instant);
    }
}
