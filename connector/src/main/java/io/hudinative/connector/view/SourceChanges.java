/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.view;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static java.util.Comparator.naturalOrder;

import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.split.prune.PartitionFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The commits that have changed the rows of a view's source since the view was refreshed. */
record SourceChanges(PinnedTables.PinnedTable table, List<Commit> commits, HistoryRange range) {
    // A filter with more values would cost more than it spares.
    private static final int MAX_PARTITIONS = 1000;

    /** Returns empty if that is not known, because the source has been rolled back, archived or replaced. */
    static Optional<SourceChanges> since(RefreshRecord.Source source, PinnedTables.PinnedTable table) {
        Snapshot snapshot = table.snapshot();
        try {
            HistoryRange range =
                    new Cursors(snapshot).range(HistoryRange.Kind.CHANGES, source.cursor(), Optional.empty());
            // To a read-optimized name, a compaction does bring other rows.
            List<Commit> commits = range.commitsOf(snapshot).stream()
                    .filter(commit -> table.entry().readOptimized() || changesRows(commit))
                    .toList();
            return Optional.of(new SourceChanges(table, commits, range))
                    .filter(_ ->
                            source.location().equals(table.entry().location().toString()));
        } catch (TrinoException e) {
            if (HUDI_INSTANT_UNAVAILABLE.matches(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static boolean changesRows(Commit commit) {
        CommitMetadata metadata = commit.metadata();
        boolean empty = metadata.partitions().isEmpty()
                && Set.of("INSERT", "UPSERT", "DELETE", "BULK_INSERT").contains(metadata.operation());
        return !metadata.tableService() && !empty;
    }

    /** Whether the commits only added rows, which an incremental read finds by their commit times. */
    boolean onlyAdds() {
        Snapshot snapshot = table.snapshot();
        return keepsColumns()
                && snapshot.definition().keys().stored()
                && !table.entry().readOptimized()
                && !snapshot.definition().merge().computesValues()
                && range.until().equals(lastCursor(snapshot))
                // A log's inserts may be updates, and old releases give the rows of a clustering a new commit time.
                && commits.stream()
                        .allMatch(commit -> commit.metadata().replacedFileIds().isEmpty()
                                && commit.metadata()
                                        .allWrites()
                                        .allMatch(write -> write.updates() + write.deletes() == 0
                                                && !FileName.isLog(write.fileName())))
                && (snapshot.properties().hasCompletionTimes()
                        || range.commitsOf(snapshot).stream()
                                .noneMatch(commit -> commit.instant().is(Action.REPLACECOMMIT)));
    }

    /** Returns the values that a partition column has in the changed partitions, if their folders tell. */
    Optional<Domain> changedValues(ColumnReference column, PartitionFolders folders) {
        List<String> paths = commits.stream()
                .flatMap(commit -> commit.metadata().partitions().stream())
                .distinct()
                .toList();
        if (!keepsColumns() || paths.isEmpty() || paths.size() > MAX_PARTITIONS) {
            return Optional.empty();
        }
        List<Optional<NullableValue>> values = paths.stream()
                .map(path -> Folder.of(folders.constants(path)).value(column))
                .toList();
        return values.contains(Optional.empty())
                ? Optional.empty()
                : Optional.of(Domain.union(values.stream()
                        .map(Optional::orElseThrow)
                        .map(value -> value.isNull()
                                ? Domain.onlyNull(value.getType())
                                : Domain.singleValue(value.getType(), value.getValue()))
                        .toList()));
    }

    /** A change of columns can change every row, whichever files its commit names. */
    private boolean keepsColumns() {
        Snapshot before = table.snapshot().restrictTo(write -> !write.cursor().isAfter(range.after()));
        return before.definition().schema().equals(table.snapshot().definition().schema());
    }

    static Cursor lastCursor(Snapshot table) {
        return table.timeline().writes().stream()
                .map(TimelineInstant::cursor)
                .max(naturalOrder())
                .orElse(Cursor.START);
    }
}
