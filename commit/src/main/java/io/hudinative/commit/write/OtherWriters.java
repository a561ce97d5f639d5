/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import com.google.common.util.concurrent.Uninterruptibles;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.CommitMetadataParser;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Hudi's own writers check less than ours before they commit. So some of our commits wait until those that are under way have ended. */
public record OtherWriters(ManagedTable table) {
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int MOST_WRITES_AWAITED = 10;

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
            pause();
        }
    }

    /**
     * Returns the writes under way that may add keys to one of the partitions. Hudi looks keys up when a write begins, and
     * compares only file groups when it commits. Such a write would not notice a key that we commit before it.
     */
    public List<InstantTime> addingKeys(Timeline timeline, Predicate<String> partitions) {
        // The caller's own write is one of the pending ones.
        if (timeline.instants().stream().filter(TimelineInstant::pendingWrite).count() < 2) {
            return List.of();
        }
        return pending(timeline).stream()
                .filter(time -> mayAddKeys(timeline.find(time).orElseThrow(), partitions))
                .toList();
    }

    /** Hudi stores a write's plan in its inflight file once it has looked the keys up. Spark can run a MERGE as an insert. A bulk insert stores no plan, and looks no key up. */
    private boolean mayAddKeys(TimelineInstant write, Predicate<String> partitions) {
        return write.state() == TimelineInstant.State.REQUESTED
                || StorageErrors.whenReadable(() -> table.storage()
                                .readCurrent(write.file().path())
                                .map(plan -> table.access()
                                        .parse(write.file().path(), () -> CommitMetadataParser.parsePlan(plan))))
                        .flatMap(plan -> plan)
                        .map(plan -> plan.operation().matches("UPSERT.*|INSERT.*")
                                && plan.growingPartitions().stream().anyMatch(partitions))
                        .orElse(true);
    }

    /**
     * Waits until no write is {@link #addingKeys}. That may take as long as a job runs, and a dead job's heartbeat expires.
     *
     * @param awaited collects the writes that the caller has waited for, as jobs that keep overlapping would never let it in
     */
    public void awaitKeys(TableProperties properties, Predicate<String> partitions, Set<InstantTime> awaited) {
        while (true) {
            List<InstantTime> writes =
                    addingKeys(Timeline.list(table.storage(), properties.timelineFolder()), partitions);
            if (writes.isEmpty()) {
                return;
            }
            awaited.addAll(writes);
            if (awaited.size() > MOST_WRITES_AWAITED) {
                throw table.conflict("other engines keep adding keys, and would not notice the statement's own");
            }
            pause();
        }
    }

    private static void pause() {
        Cancellation.check();
        Uninterruptibles.sleepUninterruptibly(PAUSE);
    }
}
