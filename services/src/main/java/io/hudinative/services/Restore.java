/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.Restoration;
import io.hudinative.commit.write.Rollback;
import io.hudinative.format.Cancellation;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.services.history.Savepoints;
import io.hudinative.services.index.IndexCreation;
import io.hudinative.services.index.IndexRemoval;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WriteRules;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Takes a table back to an earlier commit, and builds the indexes anew that cannot go back. */
public record Restore(ManagedTable table, Coordinator coordinator) {
    /** Returns how many commits were undone. Once it has begun to change the table, a cancel no longer stops it. */
    public long rollBackTo(String typed) {
        Map<String, Optional<IndexDefinition>> dropped = new TreeMap<>();
        List<TimelineInstant> undone;
        try (LockedTable locked = Recovery.lock(table)) {
            Snapshot kept = Savepoints.snapshotAt(locked, Optional.of(typed));
            undone = kept.timeline().hiddenWrites().stream()
                    .sorted(comparing(TimelineInstant::cursor).reversed())
                    .toList();
            if (undone.isEmpty()) {
                return 0;
            }
            check(locked, kept, undone);
            Cancellation.despite(() -> dropped.putAll(undo(locked, kept, undone)));
        }
        Cancellation.despite(() -> rebuild(dropped));
        return undone.size();
    }

    /** Returns the indexes that had to be dropped. */
    private Map<String, Optional<IndexDefinition>> undo(
            LockedTable locked, Snapshot kept, List<TimelineInstant> undone) {
        Map<String, IndexDefinition> definitions = IndexDefinition.read(table.access(), locked.properties());
        Set<String> outdated = Set.copyOf(outdatedIndexes(locked, kept, undone));
        if (!outdated.isEmpty()) {
            new IndexRemoval(locked).remove(outdated);
        }
        if (kept.allSlices(kept.partitions()).anyMatch(slice -> !slice.logs().isEmpty())) {
            IndexType.closeBeforeRollback(locked);
        }
        new Restoration(locked).undo(undone, kept.timeline().newest().orElseThrow());
        return Maps.toMap(outdated, index -> Optional.ofNullable(definitions.get(index)));
    }

    /** @param dropped is sorted by name, so that each index follows those that it needs, once the listing is there */
    private void rebuild(Map<String, Optional<IndexDefinition>> dropped) {
        Stream.concat(Stream.of(FilesIndex.PARTITION), dropped.keySet().stream())
                .distinct()
                .filter(index -> dropped.containsKey(index) && !index.equals(PartitionStatsIndex.PARTITION))
                .forEach(index -> new IndexCreation(table, coordinator)
                        .begin(index, dropped.get(index))
                        .ifPresent(step -> step.runHere(coordinator)));
    }

    private void check(LockedTable locked, Snapshot kept, List<TimelineInstant> undone) {
        WriteRules.of(locked.snapshot()).checkTable();
        KeyIndex.allOf(locked.snapshot(), locked.snapshot().definition());
        locked.timeline().instants().stream()
                .filter(not(TimelineInstant::completed))
                .findFirst()
                .ifPresent(instant -> {
                    throw table.conflict(
                            "the %s %s is pending".formatted(instant.action().label(), instant.time()));
                });
        undone.stream()
                .map(TimelineInstant::time)
                .filter(locked.timeline().savepoints()::contains)
                .findFirst()
                .ifPresent(time -> {
                    throw new TrinoException(
                            INVALID_PROCEDURE_ARGUMENT,
                            "The later commit %1$s has a savepoint. Run drop_savepoint('%1$s') first".formatted(time));
                });
        // Such a commit repeats the checkpoints of the undone ones, and its cursor tells consumers that they have them.
        Cursor first = undone.getLast().cursor();
        kept.timeline().writes().stream()
                .filter(write -> write.cursor().isAfter(first))
                .findFirst()
                .ifPresent(write -> {
                    throw new TrinoException(
                            INVALID_PROCEDURE_ARGUMENT,
                            "Commit %s overlapped with %s and completed after it, so the table was never in that state. Name a commit before %1$s, or a later one that completed after it"
                                    .formatted(write.time(), first.requested()));
                });
        undone.forEach(new Rollback(locked)::writtenBy);
        // This fails if the cleaner has deleted one of the files.
        kept.slices(kept.partitions());
    }

    /** The list of columns that have statistics is part of no commit, so undoing a change of columns does not bring it back. */
    private static Set<String> outdatedIndexes(LockedTable locked, Snapshot kept, List<TimelineInstant> undone) {
        Set<String> indexes = locked.properties().metadataPartitions();
        if (locked.metadata().filter(metadata -> hasMovedOn(metadata, undone)).isPresent()) {
            return indexes;
        }
        return kept.definition().schema().equals(locked.snapshot().definition().schema())
                        || !indexes.contains(ColumnStatsIndex.PARTITION)
                ? Set.of()
                : Sets.intersection(indexes, Set.of(ColumnStatsIndex.PARTITION, PartitionStatsIndex.PARTITION));
    }

    /** Whether the metadata table has, or has planned, base files that hold what is to be undone. */
    private static boolean hasMovedOn(MetadataTable metadata, List<TimelineInstant> undone) {
        Timeline timeline = metadata.timeline().timeline();
        InstantTime first =
                undone.stream().map(TimelineInstant::time).min(naturalOrder()).orElseThrow();
        return undone.stream().anyMatch(write -> timeline.find(write.time()).isEmpty())
                || timeline.instants().stream()
                        .anyMatch(instant -> instant.is(Action.COMPACTION) && !instant.completed())
                || metadata.timeline().commits().stream()
                        .anyMatch(commit -> !commit.metadata().operation().startsWith("UPSERT")
                                && !commit.instant().cursor().completed().isBefore(first));
    }
}
