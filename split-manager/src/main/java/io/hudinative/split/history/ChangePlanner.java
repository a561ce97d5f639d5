/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.EXCEEDED_LOCAL_MEMORY_LIMIT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.hudinative.format.log.LogFile;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.schema.ChangeColumns;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.metadata.snapshot.FileGroupSteps;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.prune.FileGroupLocator;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.prune.PartitionPruner;
import io.hudinative.split.prune.WantedKeys;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Pairs the slices before and after each commit of a range, for the file groups that it touched. */
public final class ChangePlanner {
    private static final int PARTITIONS_PER_LISTING = 256;

    private ChangePlanner() {}

    /**
     * Plans the whole range at once, so that a file which the cleaner has removed fails the query before it has
     * returned a row.
     *
     * @param end the table at the end of the range
     */
    public static List<PlannedChange> plan(Snapshot end, HistoryRange range, ScanRequest request, PlanningTools tools) {
        if (request.predicate().isNone()) {
            return List.of();
        }
        if (range.kind() == HistoryRange.Kind.LOAD) {
            PartitionFolders all = new PartitionFolders(
                    end, tools.facts().files(), request.settings().synced());
            return end.allSlices(PartitionPruner.create(all, request).retain(end.partitions()))
                    .map(slice -> new PlannedChange(
                            new SliceChange(range.until(), Optional.empty(), Optional.of(slice), List.of()),
                            all.constants(slice.partition()),
                            Optional.empty()))
                    .toList();
        }
        Domain instants = request.predicate().getDomain(ChangeColumns.INSTANT, VARCHAR);
        Domain cursors = request.predicate().getDomain(ChangeColumns.CURSOR, VARCHAR);
        List<Commit> commits = range.commitsOf(end).stream()
                // A clustering only moves rows between file groups. A compaction is kept, as it can change rows: see
                // mayChangeRows.
                .filter(commit ->
                        !(commit.metadata().tableService() && commit.instant().is(Action.REPLACECOMMIT)))
                .filter(commit ->
                        instants.includesNullableValue(utf8Slice(commit.time().text()))
                                && cursors.includesNullableValue(
                                        utf8Slice(commit.instant().cursor().toString())))
                .toList();
        commits.forEach(commit -> checkDescribed(end, commit));
        commits.forEach(commit -> ReplacedColumns.check(end, commit));
        Set<TimelineInstant> wanted = commits.stream().map(Commit::instant).collect(toImmutableSet());

        PartitionFolders folders = new PartitionFolders(
                end, tools.facts().files(), request.settings().synced());
        // A comparison of two slices gains from a few keys even where no index knows them.
        Optional<FileGroupLocator> locator = WantedKeys.of(end.definition().keys(), request)
                .filter(WantedKeys::fitInASplit)
                .map(keys -> new FileGroupLocator(end, keys, tools.facts()));
        List<String> partitions = PartitionPruner.create(folders, request)
                .retain(commits.stream()
                        .flatMap(commit -> commit.metadata().partitions().stream())
                        .distinct()
                        .sorted()
                        .toList());
        FileGroupSteps groups = (request.uses(Index.FILES_INDEX) ? end : end.listedFromStorage()).steps();
        List<PlannedChange> changes = new ArrayList<>();
        for (List<String> batch : Lists.partition(partitions, PARTITIONS_PER_LISTING)) {
            for (FileGroupSteps.Step step : groups.of(batch, commit -> wanted.contains(commit.instant()))) {
                if (!mayChangeRows(step)) {
                    continue;
                }
                Commit commit = step.commit();
                SliceChange change = new SliceChange(
                        commit.instant().cursor(), step.before(), step.after(), captured(commit.metadata()));
                Optional<SliceLookup> lookup = locator.flatMap(keys -> keys.locate(change));
                if (lookup.isPresent() && lookup.get().rulesOut()) {
                    continue;
                }
                if (!tools.memory().tryAdd(change.retainedBytes())) {
                    throw new TrinoException(
                            EXCEEDED_LOCAL_MEMORY_LIMIT,
                            "The coordinator lacks the memory to plan so many changes of Hudi table %s. Ask for fewer commits"
                                    .formatted(end.table().location()));
                }
                changes.add(new PlannedChange(
                        change, folders.constants(change.anySlice().partition()), lookup));
            }
        }
        end.table().counters().add(ScanPlanner.SLICES_SELECTED, changes.size());
        return changes;
    }

    private static void checkDescribed(Snapshot end, Commit commit) {
        if (commit.instant().file().length() == 0) {
            throw end.table()
                    .damaged(commit.instant().file().path(), "it is empty, and so does not say what it changed");
        }
    }

    /**
     * A table service leaves rows as they are, with one exception. A log that completed during a compaction is
     * afterwards merged with the compacted base row, which can give another result than before.
     */
    private static boolean mayChangeRows(FileGroupSteps.Step step) {
        if (step.commit().metadata().tableService()
                && !(step.commit().instant().is(Action.COMMIT)
                        && step.after().filter(slice -> !slice.logs().isEmpty()).isPresent())) {
            return false;
        }
        return !step.before().equals(step.after());
    }

    /** Returns the change data capture files of a commit, if they cover all that it wrote to the file group. */
    private static List<LogFile> captured(CommitMetadata ofGroup) {
        List<WriteStat> writes = ofGroup.allWrites().toList();
        if (ofGroup.tableService()
                || writes.stream().anyMatch(write -> write.changeFiles().isEmpty())) {
            return List.of();
        }
        return writes.stream()
                .flatMap(write -> write.changeFiles().entrySet().stream())
                .map(file -> new LogFile(
                        file.getKey(), file.getValue(), 0, List.of(new LogFile.ByteRange(0, file.getValue()))))
                .toList();
    }
}
