/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.time.Moment;
import io.hudinative.metadata.snapshot.InstantErrors;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ArchivedTimeline;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.PendingWrites;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Resolves the bounds of change feeds. A cursor is a place in the order in which a table's commits completed, and a
 * commit's cursor is {@link TimelineInstant#cursor}. Before table version 8 Hudi records no completion times, so the
 * order is that of requested times, and no commit after a pending one can be handed out yet.
 */
public final class Cursors {

    private static final Pattern INSTANT = Pattern.compile("\\d{14}(?:\\d{3})?");

    private static final Pattern CURSOR = Pattern.compile("\\d+_\\d+");

    private final Supplier<Boolean> anyArchived = Suppliers.memoize(this::findArchived);
    private final Snapshot latest;
    private final Timeline timeline;
    private final boolean byCompletion;
    private final Checkpoints checkpoints;
    private final Supplier<Map<InstantTime, Cursor>> archivedCursors;

    public Cursors(Snapshot latest) {
        this.latest = latest;
        this.timeline = latest.timeline();
        this.checkpoints = new Checkpoints(latest);
        this.byCompletion = latest.properties().hasCompletionTimes();
        this.archivedCursors = Suppliers.memoize(() -> Maps.filterKeys(
                new ArchivedTimeline(latest.table(), latest.properties().historyFolder()).cursorsOfWrites(),
                time -> timeline.find(time).isEmpty()));
    }

    /** Returns the commits whose cursors a consumer may safely keep and go on from. */
    public List<TimelineInstant> settled() {
        return settledAfter(Cursor.START).stream()
                .filter(write -> checkpoints.whyUnusable(write.cursor()).isEmpty())
                .toList();
    }

    private List<TimelineInstant> settledAfter(Cursor cursor) {
        Optional<Cursor> firstAbsent = firstAbsentAfter(cursor);
        return timeline.writes().stream()
                .filter(write -> firstAbsent.isEmpty() || write.cursor().isBefore(firstAbsent.get()))
                .sorted(comparing(TimelineInstant::cursor))
                .toList();
    }

    /**
     * Returns the first place after the cursor that belongs to a commit which is pending or hidden from this snapshot.
     */
    private Optional<Cursor> firstAbsentAfter(Cursor cursor) {
        Optional<Cursor> pending = byCompletion
                ? Optional.empty()
                : new PendingWrites(latest.table(), timeline)
                        .firstAfter(cursor.requested())
                        .map(time -> new Cursor(time, time));
        return Stream.concat(pending.stream(), timeline.hiddenWrites().stream().map(TimelineInstant::cursor))
                .filter(place -> place.isAfter(cursor))
                .min(naturalOrder());
    }

    public boolean anyArchived() {
        return anyArchived.get();
    }

    /** Returns the range with which a new consumer of changes begins: all of them, or a snapshot if some may no longer be readable. */
    public HistoryRange firstChanges(Optional<String> untilText) {
        if (!anyArchived.get()
                && timeline.instants().stream().noneMatch(instant -> instant.is(Action.CLEAN))
                && latest.commits().stream()
                        .noneMatch(commit -> commit.metadata().replacesTable())) {
            return range(HistoryRange.Kind.CHANGES, Cursor.START.toString(), untilText);
        }
        String until = untilText.orElseGet(
                () -> Iterables.getLast(Lists.transform(settled(), TimelineInstant::cursor), Cursor.START)
                        .toString());
        return new HistoryRange(
                HistoryRange.Kind.LOAD, Cursor.START, snapshotAt(until).until(), HistoryRange.ArchivedCommits.NONE);
    }

    /** Returns the cursor of the last commit that had completed by a moment. */
    public Cursor completedBy(Instant moment, TimelineClock clock) {
        String subject = "at " + moment;
        Cursor last = Cursor.START;
        for (TimelineInstant write : settledAfter(Cursor.START)) {
            // Before table version 8 a feed goes by the times at which commits began.
            Moment time = (byCompletion ? clock.completed(write) : clock.requested(write))
                    .orElse(new Moment(Instant.EPOCH, Instant.EPOCH));
            if (time.earliest().isAfter(moment)) {
                break;
            }
            if (time.latest().isAfter(moment)) {
                throw InstantErrors.refusal(
                        latest,
                        subject,
                        "the time zone of its commits is not known",
                        "Set hudi.timeline-time-zone, or name a commit");
            }
            last = write.cursor();
        }
        if (last.equals(Cursor.START) && anyArchived.get()) {
            throw InstantErrors.unavailable(latest, subject, "its active timeline has no commit that early");
        }
        return last;
    }

    public static boolean isCursor(String text) {
        return CURSOR.matcher(text).matches();
    }

    /**
     * Resolves {@code FOR VERSION AS OF '<cursor>'}. That snapshot and the changes after the same cursor add up to the
     * latest table.
     */
    public HistoryRange snapshotAt(String text) {
        String subject = "as of cursor " + InstantErrors.quoted(text);
        Cursor cursor = active(text, subject)
                .orElseThrow(
                        () -> InstantErrors.unavailable(latest, subject, "its active timeline has no such commit"));
        checkUsable(text, cursor, subject);
        Optional<Cursor> absent = firstAbsentAfter(Cursor.START).filter(cursor::isAfter);
        if (absent.isPresent()) {
            throw stillPending(
                    subject,
                    "commit %s before it is still pending"
                            .formatted(absent.get().requested()));
        }
        if (archivedAfter(cursor).exist()) {
            throw InstantErrors.unavailable(
                    latest, subject, "commits that completed later have been archived", firstAfterArchive());
        }
        return new HistoryRange(HistoryRange.Kind.AT_CURSOR, Cursor.START, cursor, HistoryRange.ArchivedCommits.NONE);
    }

    /**
     * Resolves the bounds of a feed. Each is a commit's instant, cursor or completion time, or '0' for the table's
     * start.
     */
    public HistoryRange range(HistoryRange.Kind kind, String afterText, Optional<String> untilText) {
        String subject = "after " + InstantErrors.quoted(afterText)
                + untilText.map(text -> " until " + InstantErrors.quoted(text)).orElse("");
        Cursor after = afterText.equals(Cursor.START.toString())
                ? Cursor.START
                : active(afterText, subject)
                        .or(() -> archived(afterText))
                        .orElseThrow(() -> unknownCheckpoint(afterText, subject));
        if (!after.equals(Cursor.START)) {
            checkUsable(afterText, after, subject);
        }
        List<Cursor> settled = Lists.transform(settledAfter(after), TimelineInstant::cursor);
        Cursor until = untilText
                .map(text -> active(text, subject).orElseThrow(() -> unknown(text, subject)))
                .orElseGet(() -> Comparators.max(after, Iterables.getLast(settled, after)));
        if (until.isBefore(after)) {
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT,
                    "until_instant %s completed before after_instant %s".formatted(untilText.orElseThrow(), afterText));
        }
        if (!until.equals(after) && !settled.contains(until)) {
            throw stillPending(
                    subject,
                    "commit %s in that range is still pending"
                            .formatted(firstAbsentAfter(after).orElseThrow().requested()));
        }
        // Even without a later active commit, a long one that completed later may be in the archive already.
        HistoryRange.ArchivedCommits archived = until.equals(after) && (untilText.isPresent() || !byCompletion)
                ? HistoryRange.ArchivedCommits.NONE
                : archivedAfter(after);
        // A change feed needs the state before each commit, and an incremental read that at its end. Archival discards
        // both.
        Cursor reachable = kind == HistoryRange.Kind.CHANGES ? after : until;
        if (archived.exist() && archivedAfter(reachable).exist()) {
            String reason = "commits that it needs have been archived";
            throw kind == HistoryRange.Kind.CHANGES
                    ? unavailable(
                            subject, reason + ", so a consumer that lacks their changes must reload from a snapshot")
                    : InstantErrors.unavailable(latest, subject, reason, firstAfterArchive());
        }
        return new HistoryRange(kind, after, until, archived);
    }

    private void checkUsable(String text, Cursor cursor, String subject) {
        Optional.of(text)
                .filter(Cursors::isCursor)
                .map(_ -> new Cursor(InstantTime.of(text.substring(0, text.indexOf('_'))), cursor.requested()))
                .flatMap(kept -> checkpoints.reorderedSince(kept, cursor))
                .or(() -> checkpoints.whyUnusable(cursor))
                .ifPresent(reason -> {
                    throw mustReload(subject, reason);
                });
    }

    /**
     * This error names no instant to go on from, because the consumer would then keep rows that the table does not
     * have.
     */
    private TrinoException mustReload(String subject, String reason) {
        String source = Streams.findLast(settled().stream())
                .map(write ->
                        "load the table FOR VERSION AS OF '%s', and go on after that cursor".formatted(write.cursor()))
                .orElse("read the changes after '0'");
        return InstantErrors.refusal(latest, subject, reason, "The consumer must reload: discard its rows, " + source);
    }

    private InstantTime firstAfterArchive() {
        return timeline.writes().stream()
                .filter(write -> !archivedAfter(write.cursor()).exist())
                .map(TimelineInstant::time)
                .findFirst()
                .orElse(InstantTime.BEGINNING);
    }

    /**
     * Builds the error for a feed that starts too early. A feed leaves out the commit that it starts after, so if the
     * changes of the first active commit can be read, the error names the last archived commit.
     */
    private TrinoException unavailable(String subject, String reason) {
        if (timeline.writes().isEmpty() || !anyArchived.get()) {
            return InstantErrors.unavailable(latest, subject, reason);
        }
        Optional<Cursor> lastArchived = byCompletion
                ? archivedCursors.get().values().stream().max(naturalOrder())
                : Optional.of(new Cursor(beforeTimeline(), beforeTimeline()));
        return lastArchived
                .filter(_ -> new Retention(latest.table(), timeline).keepsStateBeforeTimeline())
                .map(last -> InstantErrors.naming(latest, subject, reason, last.requested()))
                .orElseGet(() -> InstantErrors.unavailable(latest, subject, reason, firstAfterArchive()));
    }

    /**
     * Returns the time just before the active timeline. Before table version 8 it stands for the last archived commit,
     * even if the archive has been deleted.
     */
    private InstantTime beforeTimeline() {
        return timeline.committed().archivedBefore().previous();
    }

    private Optional<Cursor> active(String text, String subject) {
        InstantTime time = requestedTime(text);
        if (!timeline.committed().completed().contains(time)) {
            checkpoints.describeRollbackOf(time).ifPresent(reason -> {
                throw mustReload(subject, reason);
            });
        }
        if (timeline.find(time).filter(TimelineInstant::pendingWrite).isPresent()) {
            throw stillPending(subject, "commit %s is still pending".formatted(time));
        }
        return timeline.writes().stream()
                .filter(write -> write.time().equals(time))
                .findFirst()
                .or(() -> timeline.writes().reversed().stream()
                        .filter(write -> write.completionTime().equals(Optional.of(InstantTime.of(text))))
                        .findFirst())
                .map(TimelineInstant::cursor);
    }

    private Optional<Cursor> archived(String text) {
        InstantTime time = requestedTime(text);
        if (byCompletion) {
            return Optional.ofNullable(archivedCursors.get().get(time))
                    .or(() -> archivedCursors.get().values().stream()
                            .filter(known -> known.completed().text().equals(text))
                            .max(naturalOrder()));
        }
        return Optional.of(new Cursor(time, time))
                .filter(found -> INSTANT.matcher(time.text()).matches()
                        && time.isBefore(timeline.committed().archivedBefore())
                        && anyArchived.get()
                        && mayBeArchivedCommit(time));
    }

    /** Operators delete the oldest files of an archive, and nothing then tells whether an older commit was undone. */
    private boolean mayBeArchivedCommit(InstantTime time) {
        return time.equals(beforeTimeline())
                || archivedCursors.get().containsKey(time)
                || archivedCursors.get().keySet().stream().allMatch(time::isBefore);
    }

    private HistoryRange.ArchivedCommits archivedAfter(Cursor cursor) {
        if (byCompletion && !cursor.equals(Cursor.START)) {
            return HistoryRange.ArchivedCommits.of(
                    Maps.filterValues(archivedCursors.get(), cursor::isBefore).keySet());
        }
        InstantTime time = cursor.requested();
        InstantTime start = timeline.committed().archivedBefore();
        return time.isBefore(start) && !time.equals(beforeTimeline()) && anyArchived.get()
                ? HistoryRange.ArchivedCommits.between(time, start)
                : HistoryRange.ArchivedCommits.NONE;
    }

    /**
     * Whether any commit has been archived. Operators delete the archive to save space, so this also looks for files
     * and file groups that no active commit wrote.
     */
    private boolean findArchived() {
        if (latest.properties().archiveFolders().stream()
                .anyMatch(folder -> !latest.table().storage().list(folder).isEmpty())) {
            return true;
        }
        Predicate<InstantTime> archived = time ->
                timeline.committed().contains(time) && timeline.find(time).isEmpty();
        Set<String> written = new HashSet<>();
        for (Commit commit : latest.commits()) {
            CommitMetadata metadata = commit.metadata();
            for (String partition : metadata.partitions()) {
                written.addAll(metadata.writtenFileIds(partition));
                if (metadata.writes(partition).stream()
                                .flatMap(write -> write.previousInstant().stream())
                                .anyMatch(archived)
                        || !written.containsAll(metadata.replacedFileIds(partition))) {
                    return true;
                }
            }
        }
        return latest.allSlices(latest.partitions())
                .flatMap(slice -> slice.fileNames().stream())
                .anyMatch(
                        name -> archived.test(FileName.parse(name).orElseThrow().instant()));
    }

    /** Returns the requested time in a user's text, which is either a time or a cursor. */
    private static InstantTime requestedTime(String text) {
        return InstantTime.of(text.replaceFirst("^\\d+_", ""));
    }

    private TrinoException stillPending(String subject, String reason) {
        return InstantErrors.refusal(
                latest, subject, reason, "Try again when it has completed or has been rolled back");
    }

    /**
     * Builds the error for a cursor whose commit is gone without a trace. That happens when its rollback has been
     * archived, or when the table was made anew.
     */
    private TrinoException unknownCheckpoint(String text, String subject) {
        if (!isCursor(text) && !INSTANT.matcher(text).matches()) {
            return unknown(text, subject);
        }
        return mustReload(
                subject,
                "its timeline has no commit %s. If a consumer has read that commit, it has since been undone and the consumer holds undone rows, unless this is a replica that still lacks it"
                        .formatted(InstantErrors.quoted(text)));
    }

    private TrinoException unknown(String text, String subject) {
        return InstantErrors.refusal(
                latest,
                subject,
                "its active timeline has no commit " + InstantErrors.quoted(text),
                "Its $timeline table lists the commits, and '0' stands for the table's start");
    }
}
