/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.index.MetadataCommit;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.timeline.Heartbeat;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.Cancellation;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One write to a table, from its instant on the timeline to its commit or its rollback. It lives on the coordinator. */
public final class Write {

    private static final int COMPLETION_ATTEMPTS = 3;

    private final ManagedTable table;
    private final Action action;
    private final InstantTime time;
    private final WorkFiles work;
    private final Timeline begunOn;
    private final Stopwatch age = Stopwatch.createStarted();
    private final Heartbeat heartbeat;
    private Optional<LockedTable> firstLock;
    private boolean ended;
    private boolean undone;

    private Write(LockedTable locked, Action action, InstantTime time) {
        this.table = locked.table();
        this.action = action;
        this.time = time;
        this.work = new WorkFiles(table.files(), time);
        this.begunOn = locked.timeline();
        this.heartbeat = new Heartbeat(work, table.timer());
        this.firstLock = Optional.of(locked);
    }

    /** Puts a new instant on the timeline. The write takes the lock over, and frees it. */
    public static Write begin(LockedTable locked, Action action, Optional<Record> plan) {
        return start(locked, action, locked::newTime, (timeline, time) -> timeline.start(time, action, plan));
    }

    /** Takes up a compaction that is planned, and that no one is running. */
    public static Write resume(LockedTable locked, TimelineInstant compaction) {
        return start(locked, Action.COMPACTION, compaction::time, (timeline, time) -> {
            new MetadataCommit(locked, time).undo();
            locked.files().put(timeline.inflight(time, Action.COMPACTION), new byte[0]);
        });
    }

    private static Write start(
            LockedTable locked,
            Action action,
            Supplier<InstantTime> time,
            BiConsumer<TimelineFiles, InstantTime> announce) {
        Write write = null;
        try {
            write = new Write(locked, action, time.get());
            announce.accept(locked.timelineFiles(), write.time);
            if (write.isService()) {
                write.work.noteStart(write.table.storage(), locked.timelineFiles(), action);
            }
            locked.lock().closeInBackground();
            return write;
        } catch (RuntimeException e) {
            locked.close();
            if (write != null) {
                write.abort();
            }
            throw e;
        }
    }

    public InstantTime time() {
        return time;
    }

    /** Returns what other writers have done since this write's statement read the table. */
    public Rivals rivals(LockedTable locked, Snapshot read) {
        return new Rivals(locked, read, begunOn, time);
    }

    public WorkFiles work() {
        return work;
    }

    public ManagedTable table() {
        return table;
    }

    /**
     * @param prepare runs under the lock. It checks for conflicts, and then says what to commit
     * @param publish runs under the lock after the commit, for example to make a new table visible
     */
    public void commit(Function<LockedTable, Changes> prepare, Consumer<LockedTable> publish) {
        commitIf(_ -> true, prepare, publish);
    }

    /** Commits if the table passes a test under the lock. Otherwise it returns false, and the write stays pending. */
    public synchronized boolean commitIf(
            Predicate<LockedTable> ready, Function<LockedTable, Changes> prepare, Consumer<LockedTable> publish) {
        checkState(!ended, "the write has ended");
        try (LockedTable locked = lock(age.elapsed())) {
            checkPending(locked);
            if (!ready.test(locked)) {
                return false;
            }
            record(locked, prepare.apply(locked), publish);
            return true;
        } catch (RuntimeException e) {
            abort();
            throw e;
        }
    }

    private void record(LockedTable locked, Changes changes, Consumer<LockedTable> publish) {
        try (IndexUpdate indexes = changes.indexes()) {
            deleteUnnamedFiles(changes);
            if (!isService() && FileIndexes.isOutranked(locked.snapshot(), time, changes.files())) {
                widenRanges(locked, changes);
            }
            if (locked.metadata().isPresent()) {
                FileIndexes.of(locked.snapshot(), changes.statistics())
                        .addCommit(time, changes.files(), changes.replaced(), indexes);
                new MetadataCommit(locked, time).commit(indexes);
            }
        }
        changes.schema().storeHistory(locked, time);
        complete(locked, changes);
        locked.changed();
        publish.accept(locked);
        Cleanup.attempt("delete the markers of instant " + time, table.files(), work::delete);
    }

    private boolean isService() {
        return action == Action.COMPACTION || action == Action.CLUSTERING;
    }

    /** A file that a task began and gave up would count as committed once the instant is archived. */
    private void deleteUnnamedFiles(Changes changes) {
        Set<String> named = changes.files().stream().flatMap(WrittenFile::paths).collect(toImmutableSet());
        Set<String> marked = work.marked(table.storage());
        if (!marked.containsAll(named)) {
            throw table.conflict("another writer has deleted this write's files");
        }
        table.files().delete(Sets.difference(marked, named));
    }

    /** Makes a commit without rows, whose newer instant lets the partitions' ranges take in this write's values. */
    private void widenRanges(LockedTable locked, Changes changes) {
        Snapshot before = locked.snapshot();
        Write empty = new Write(
                locked, before.properties().mergeOnRead() ? Action.DELTACOMMIT : Action.COMMIT, locked.newTime());
        try (IndexUpdate ranges = new IndexUpdate()) {
            locked.timelineFiles().start(empty.time, empty.action, Optional.empty());
            FileIndexes.of(before, changes.statistics()).addRangesOf(empty.time, changes.files(), ranges);
            empty.record(
                    locked,
                    new Changes(
                            "INSERT",
                            CommitSchema.of(before),
                            Map.of(),
                            List.of(),
                            ImmutableSetMultimap.of(),
                            changes.statistics(),
                            ranges),
                    _ -> {});
        } catch (RuntimeException e) {
            empty.heartbeat.stop();
            locked.changed();
            Cleanup.attempt("roll back instant " + empty.time, table.files(), () -> empty.undo(locked));
            // The user must not take the empty commit, which may have completed, for the statement's own.
            throw new TrinoException(
                    HUDI_WRITE_FAILED,
                    "Cannot update the partition statistics of Hudi table %s for instant %s. No row was changed"
                            .formatted(table.files().location(), time),
                    e);
        }
    }

    private void checkPending(LockedTable locked) {
        Timeline timeline = locked.snapshot().timeline();
        if (heartbeat.lapsed()) {
            throw table.conflict(
                    "the coordinator could not renew the write's heartbeat, so another writer may be undoing it");
        }
        if (timeline.find(time)
                        .filter(instant -> instant.state() == TimelineInstant.State.INFLIGHT)
                        .isEmpty()
                || isUndoneIn(timeline)) {
            throw undoneByAnother();
        }
        if (isService() && work.isTakenOver(table.storage(), locked.timelineFiles(), action)) {
            throw table.conflict("another writer has taken over this service's plan");
        }
    }

    /** A rollback that had completed when this write began undid an earlier attempt at the same plan. */
    private boolean isUndoneIn(Timeline timeline) {
        return Rollbacks.of(timeline).stream()
                .filter(rollback -> begunOn.find(rollback.time())
                        .filter(TimelineInstant::completed)
                        .isEmpty())
                .anyMatch(rollback -> (rollback.is(Action.RESTORE) && !rollback.completed())
                        || Rollbacks.targets(table.access(), rollback).contains(time));
    }

    private TrinoException undoneByAnother() {
        return table.conflict("another writer has rolled this write back, or has dropped or restored the table");
    }

    private void complete(LockedTable locked, Changes changes) {
        Map<String, String> extra = new TreeMap<>(changes.extraMetadata());
        extra.putAll(changes.schema().asExtraMetadata());
        if (FileIndexes.onlyWidens(locked.snapshot(), time)) {
            extra.put(FileIndexes.WIDENED, "true");
        }
        Map<String, List<Bodies.HoodieWriteStat>> stats = WrittenFile.statsByPartition(changes.files());
        Record body = action == Action.REPLACECOMMIT || action == Action.CLUSTERING
                ? new Bodies.HoodieReplaceCommitMetadata(
                        stats,
                        false,
                        extra,
                        changes.operation(),
                        Maps.transformValues(changes.replaced().asMap(), List::copyOf))
                : new Bodies.HoodieCommitMetadata(stats, action == Action.COMPACTION, extra, changes.operation());
        TimelineFiles timeline = locked.timelineFiles();
        InstantTime completion = locked.newTime();
        // A writer that takes no lock, such as ALTER TABLE in Hudi 0.x, rolls back whatever it finds pending, and goes
        // on even if that completes meanwhile. So we look for its plan right before the commit, and again after it.
        BooleanSupplier rolledBack = () -> isUndoneIn(Timeline.list(table.storage(), timeline.folder()));
        if (rolledBack.getAsBoolean()) {
            throw undoneByAnother();
        }
        locked.lock().check();
        Cancellation.check();
        // A request that fails may have taken effect all the same. So from here on the write must not be undone.
        ended = true;
        heartbeat.stop();
        String completed = timeline.completed(time, action, completion);
        settle(() -> {
            if (table.storage().stat(completed).isEmpty()) {
                timeline.complete(time, action, completion, body);
            }
        });
        AtomicBoolean lost = new AtomicBoolean();
        Cleanup.attempt(
                "look for a rollback of instant " + time, table.files(), () -> lost.set(rolledBack.getAsBoolean()));
        if (lost.get()) {
            settle(() -> table.files().delete(completed));
            ended = false;
            throw undoneByAnother();
        }
    }

    /** Runs a request that decides whether the write counts, and repeats it if it fails. */
    private void settle(Runnable request) {
        for (int attempt = 1; ; attempt++) {
            try {
                Cancellation.despite(request);
                return;
            } catch (TrinoException e) {
                if (attempt == COMPLETION_ATTEMPTS) {
                    throw new TrinoException(
                            HUDI_WRITE_FAILED,
                            "It is not known whether instant %s was committed. The table's $history will tell. %s"
                                    .formatted(time, e.getMessage()),
                            e);
                }
            }
        }
    }

    /** Takes a write that has made no data file off the timeline, without a rollback, and runs a last step under the lock. */
    public synchronized void discard(Consumer<LockedTable> last) {
        try (LockedTable locked = lock(age.elapsed())) {
            ended = true;
            heartbeat.stop();
            locked.timeline().find(time).ifPresent(locked.timelineFiles()::deletePending);
            work.delete();
            last.accept(locked);
        }
    }

    /** Undoes the write, unless it has ended. If that fails, a later write does it, once the heartbeat has expired. */
    public synchronized void abort() {
        if (ended) {
            // After a cancel, the coordinator's own share of the work may have gone on writing files.
            if (undone) {
                Cleanup.attempt("delete the files of instant " + time, table.files(), this::deleteFiles);
            }
            return;
        }
        ended = true;
        heartbeat.stop();
        Cleanup.attempt("roll back instant " + time, table.files(), () -> {
            try (LockedTable locked = lock(Duration.ZERO)) {
                undo(locked);
                // Another writer can take up a service's plan, and the instant's files are then that writer's.
                undone = !isService();
            }
        });
    }

    private void undo(LockedTable locked) {
        // If the table was dropped meanwhile, the write's own files would keep its folder from being used again.
        boolean exists = TableProperties.read(table.storage()).isPresent();
        Optional<TimelineInstant> instant = exists ? locked.timeline().find(time) : Optional.empty();
        if (instant.isPresent() && !instant.get().completed()) {
            new Rollback(locked).undoUnlessTakenOver(instant.get());
        } else if (instant.isEmpty()) {
            deleteFiles();
            if (exists && !isService()) {
                // Another writer's rollback can have ended before this write's commit to the metadata table began.
                new MetadataCommit(locked, time).undo();
            }
        }
    }

    private void deleteFiles() {
        table.files().delete(work.marked(table.storage()));
        work.delete();
    }

    /**
     * A quick write still holds the lock that it began with.
     *
     * @param patience lengthens the lock's timeout, so that an hour's work is not lost to a rival's long step
     */
    private LockedTable lock(Duration patience) {
        Optional<LockedTable> kept = firstLock.filter(locked -> locked.lock().keep());
        firstLock = Optional.empty();
        kept.ifPresent(LockedTable::changed);
        return kept.orElseGet(() -> table.lock(patience));
    }

    public Action action() {
        return action;
    }
}
