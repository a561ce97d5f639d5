/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import com.google.common.base.Suppliers;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.FileTimes;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Finds the cursors from which a feed cannot go on. A cursor promises that its consumer holds exactly the commits that
 * sort up to it. That promise breaks when such a commit is undone, and when one appears later with an earlier time,
 * because a writer's clock was set back or is in another zone.
 */
final class Checkpoints {
    // Some stores keep times in whole seconds.
    private static final long SAME_TIME_MILLIS = 1000;
    // An upgrade to table version 8 writes the files of older commits again, soon after a commit of its own.
    private static final long UPGRADE_MILLIS = Duration.ofMinutes(5).toMillis();

    private final Snapshot latest;
    private final Timeline timeline;
    private final Supplier<List<Arrival>> arrivals = Suppliers.memoize(this::findArrivals);
    private final Supplier<Timeline> metadataTimeline = Suppliers.memoize(this::listMetadataTimeline);

    /**
     * When and how a commit appeared on storage.
     *
     * @param appearedMillis a time before which no feed can have known of the commit
     * @param confirmed whether the commit's files still have the times at which Hudi wrote them
     * @param rewritten the commits whose base files this one rewrote, which must have completed before it
     */
    private record Arrival(
            Cursor cursor,
            long appearedMillis,
            long completedMillis,
            boolean confirmed,
            boolean changesRows,
            Set<InstantTime> rewritten) {
        /** Whether this commit sorts before the other one, although it appeared after the other had completed. */
        boolean backdatedBehind(Arrival other) {
            return changesRows
                    && (((confirmed || other.confirmed) && appearedMillis > other.completedMillis)
                            || rewritten.contains(other.cursor.requested()))
                    && cursor.isBefore(other.cursor);
        }
    }

    Checkpoints(Snapshot latest) {
        this.latest = latest;
        this.timeline = latest.timeline();
    }

    /** Returns the reason why the changes after the cursor would not bring its consumer up to date, if there is one. */
    Optional<String> whyUnusable(Cursor cursor) {
        return disorderAt(cursor).or(() -> undoneBefore(cursor));
    }

    private Optional<String> disorderAt(Cursor cursor) {
        String reason =
                "commit %s was made after commit %s but sorts before it, because a writer's clock was set back or is in another time zone. A consumer at this cursor would miss a commit or get one twice";
        return arrivals.get().stream()
                .filter(own -> own.cursor().equals(cursor))
                .flatMap(own -> arrivals.get().stream()
                        .filter(other -> own.backdatedBehind(other) || other.backdatedBehind(own))
                        .limit(1)
                        .map(other -> other.cursor().isBefore(cursor)
                                ? reason.formatted(other.cursor().requested(), cursor.requested())
                                : reason.formatted(
                                        cursor.requested(), other.cursor().requested())))
                .findFirst();
    }

    private List<Arrival> findArrivals() {
        FileTimes fileTimes = new FileTimes(timeline);
        return latest.commits().stream()
                .map(commit -> new Arrival(
                        commit.instant().cursor(),
                        appearedMillis(commit.instant()),
                        commit.instant().file().modifiedMillis(),
                        fileTimes.confirm(commit.instant()),
                        !commit.metadata().tableService(),
                        rewrittenBy(commit)))
                .toList();
    }

    private long appearedMillis(TimelineInstant write) {
        long completed = write.file().modifiedMillis();
        if (write.completionTime().isEmpty()) {
            // Before table version 8, a write holds feeds back from the moment that it is pending.
            return timeline.requestMillis(write.time()).orElse(0L) - SAME_TIME_MILLIS;
        }
        boolean maybeWrittenAgain = latest.properties().initialVersion() < 8
                && FileTimes.offsetShown(write.completionTime().get(), completed)
                        .isEmpty();
        return completed - (maybeWrittenAgain ? UPGRADE_MILLIS : SAME_TIME_MILLIS);
    }

    private static Set<InstantTime> rewrittenBy(Commit commit) {
        return commit.metadata()
                .allWrites()
                .filter(write -> !FileName.isLog(write.fileName()))
                .flatMap(write -> write.previousInstant().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    /**
     * Finds a commit before the cursor that was undone after the cursor was handed out. Where writes overlap, Hudi can
     * undo one commit and keep another that completed after it.
     */
    private Optional<String> undoneBefore(Cursor cursor) {
        return Rollbacks.of(timeline).stream()
                .filter(rollback -> !rollback.completed() || rollback.cursor().isAfter(cursor))
                .flatMap(rollback -> Rollbacks.targets(latest.table(), rollback).stream()
                        .filter(target -> target.isBefore(cursor.completed())
                                && !timeline.committed().completed().contains(target))
                        .filter(target -> rollback.is(Action.RESTORE) || hadCommitted(target))
                        .map(target -> undone(rollback, target)))
                .findFirst();
    }

    /** Names the rollback or restore that took this commit back, if the active timeline has one. */
    Optional<String> describeRollbackOf(InstantTime commit) {
        return Rollbacks.of(timeline).stream()
                .filter(rollback -> Rollbacks.targets(latest.table(), rollback).contains(commit))
                .findFirst()
                .map(rollback -> undone(rollback, commit));
    }

    private static String undone(TimelineInstant rollback, InstantTime commit) {
        return "%s %s undid commit %s, so a consumer that has read that commit holds undone rows"
                .formatted(rollback.action().label(), rollback.time(), commit);
    }

    /**
     * Most rollbacks clear away a failed write, which no feed has delivered, and a rollback does not record which kind
     * it is. But only a write that reaches its commit is recorded in the metadata table, which then undoes it too.
     */
    private boolean hadCommitted(InstantTime write) {
        Timeline metadata = metadataTimeline.get();
        return metadata.committed().completed().contains(write)
                || Rollbacks.of(metadata).stream()
                        .anyMatch(rollback ->
                                Rollbacks.targets(latest.table(), rollback).contains(write));
    }

    private Timeline listMetadataTimeline() {
        return Timeline.list(
                latest.table().storage(),
                MetadataTimeline.FOLDER + "/" + latest.properties().timelineFolder());
    }

    /**
     * An upgrade to table version 8 or a downgrade gives each commit another cursor, and changes their order from that
     * of their requests to that of their completions, or back.
     *
     * @param kept the cursor as a consumer got it
     * @param present the cursor that the same commit has now
     */
    Optional<String> reorderedSince(Cursor kept, Cursor present) {
        boolean wasByRequest = kept.completed().equals(kept.requested());
        if (kept.equals(present)) {
            return Optional.empty();
        }
        if (!wasByRequest && latest.properties().hasCompletionTimes()) {
            return Optional.of(
                    "its active timeline has no such commit: %s now has the cursor %s, so it was undone and made again"
                            .formatted(kept.requested(), present));
        }
        return latest.commits().stream()
                .filter(commit -> !commit.metadata().tableService())
                .map(commit -> commit.instant().cursor())
                .filter(other -> wasByRequest
                        ? other.requested().isAfter(kept.requested()) != other.isAfter(present)
                        : other.isAfter(present) && other.requested().isBefore(kept.completed()))
                .findFirst()
                .map(other ->
                        "the table's version has changed, and with it the order of the overlapping commits %s and %s. A consumer at this cursor would miss a commit or get one twice"
                                .formatted(other.requested(), kept.requested()));
    }
}
