/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.rewrite;

import com.google.common.util.concurrent.Uninterruptibles;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.commit.write.Recovery;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Hudi's own writers check less than ours before they commit. So some services wait until those that are under way have ended. */
public record OtherWriters(ManagedTable table) {
    private static final Duration PAUSE = Duration.ofMillis(250);

    /** Returns the writes that are under way, and that are not Trino's. */
    public List<InstantTime> pending(Timeline timeline) {
        Map<InstantTime, StoredFile> heartbeats = Recovery.heartbeats(table.storage());
        return timeline.instants().stream()
                .filter(instant -> instant.pendingWrite() && !instant.is(Action.COMPACTION))
                .map(TimelineInstant::time)
                .filter(time -> heartbeats.containsKey(time)
                        && !WorkFiles.isTrinos(heartbeats.get(time))
                        && !Recovery.isExpired(heartbeats.get(time)))
                .toList();
    }

    public void await(List<InstantTime> writes, TableProperties properties) {
        long deadline = System.nanoTime() + table.lockTimeout().toNanos();
        while (!writes.isEmpty()
                && !Collections.disjoint(
                        writes, pending(Timeline.list(table.storage(), properties.timelineFolder())))) {
            if (System.nanoTime() - deadline > 0) {
                throw table.conflict("one of the writes %s, which began earlier, is still under way".formatted(writes));
            }
            Cancellation.check();
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
    }
}
