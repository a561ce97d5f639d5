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
 * The commits that decide which files count.
 *
 * @param committed the instants of the snapshot, which may be fewer than the timeline's
 * @param commits the active ones among them, or those that wrote to the files in question, by requested time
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

    /** The requested time stands in where no completion time is recorded. */
    InstantTime completionTime(InstantTime instant) {
        Optional<TimelineInstant> active = timeline.find(instant);
        return (active.isPresent() ? active.get().completionTime() : archive.completionTime(instant)).orElse(instant);
    }
}
