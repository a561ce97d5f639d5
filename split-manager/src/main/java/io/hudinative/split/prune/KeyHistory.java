/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.WriteStat;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The file groups that can have held some keys, for a session that trusts keys to be unique. The record index knows only
 * the present. Another group can have held a key only if a commit took rows from that group before the key came to where
 * it is now.
 */
public final class KeyHistory {
    private final Set<RecordIndex.FileGroup> holders;
    private final Set<String> partitions;
    // For each group, the last such commit.
    private final Map<RecordIndex.FileGroup, Cursor> lastLosses = new HashMap<>();
    private final SetMultimap<RecordIndex.FileGroup, InstantTime> losses = HashMultimap.create();

    private KeyHistory(Snapshot present, Set<RecordIndex.FileGroup> holders, Optional<InstantTime> settledBy) {
        this.holders = holders;
        // A log's deletes can be written, and counted, as rows.
        boolean anyWriteMayDelete = present.properties().mergeOnRead();
        for (Commit commit : present.commits()) {
            if (settledBy.stream().anyMatch(commit.time()::isAfter)) {
                continue;
            }
            for (String partition : commit.metadata().partitions()) {
                Stream<String> written = commit.metadata().writes(partition).stream()
                        .filter(write -> (anyWriteMayDelete && !write.beginsGroup()) || write.deletes() > 0)
                        .map(WriteStat::fileId);
                Stream.concat(written, commit.metadata().replacedFileIds(partition).stream())
                        .map(fileId -> new RecordIndex.FileGroup(partition, fileId))
                        .forEach(group -> {
                            losses.put(group, commit.time());
                            lastLosses.merge(group, commit.instant().cursor(), Comparators::max);
                        });
            }
        }
        this.partitions = Sets.union(holders, losses.keySet()).stream()
                .map(RecordIndex.FileGroup::partition)
                .collect(toImmutableSet());
    }

    /** As {@link #of}, for the states since a past snapshot. */
    static Optional<KeyHistory> since(Snapshot past, ScanRequest request, WantedKeys keys) {
        Snapshot present = past.present();
        // A savepoint can be older than commits that have been archived.
        boolean laterAreKnown = past.timeline().newest().stream()
                .anyMatch(newest ->
                        !newest.isBefore(present.timeline().committed().archivedBefore()));
        return laterAreKnown && keys.few() ? of(present, request, keys) : Optional.empty();
    }

    /** Empty if any group can have held one of them. It speaks only of the states since the active timeline began. */
    public static Optional<KeyHistory> of(Snapshot present, ScanRequest request, WantedKeys keys) {
        if (!request.settings().trusts(Assumption.UNIQUE_KEYS)
                || keys.condition() != WantedKeys.Condition.NONE
                || !KeyLookup.hasRecordIndex(present, request)
                || present.commits().stream()
                        .anyMatch(commit -> commit.instant().file().length() == 0)) {
            return Optional.empty();
        }
        RecordIndex index =
                new RecordIndex(present.currentIndex(RecordIndex.PARTITION).orElseThrow());
        return present.tryIndex(
                        Index.RECORD_INDEX.label(),
                        () -> index.partitioned() || index.dearerThanScan(keys.all())
                                ? Optional.<KeyHistory>empty()
                                : of(present, index, keys, TrustedPlacement.believesMisses(present, request)))
                .flatMap(history -> history);
    }

    private static Optional<KeyHistory> of(
            Snapshot present, RecordIndex index, WantedKeys keys, boolean missesAreAbsent) {
        Map<String, RecordIndex.Entry> entries = Maps.filterValues(
                index.entries(keys.all()), entry -> entry.group().isPresent());
        Set<RecordIndex.FileGroup> holders =
                Set.copyOf(RecordIndex.groups(entries).values());
        boolean missed = keys.spellings().stream()
                .anyMatch(spellings -> spellings.stream().noneMatch(entries::containsKey));
        // Some releases leave entries behind for replaced file groups.
        boolean stale = holders.stream()
                .anyMatch(group -> present.slices(group.partition()).indexOf(group.fileId()) < 0);
        if (stale || (missed && !missesAreAbsent)) {
            return Optional.empty();
        }
        List<Optional<InstantTime>> placed =
                entries.values().stream().map(index::placedBy).toList();
        Optional<InstantTime> settledBy = missed || placed.contains(Optional.empty())
                ? Optional.empty()
                : placed.stream().flatMap(Optional::stream).max(naturalOrder());
        return Optional.of(new KeyHistory(present, holders, settledBy));
    }

    public boolean holdsNow(String partition, String fileId) {
        return holders.contains(new RecordIndex.FileGroup(partition, fileId));
    }

    /** Just before or after that commit. */
    public boolean mayHaveHeld(String partition, String fileId, Cursor commit) {
        Cursor lastLoss = lastLosses.get(new RecordIndex.FileGroup(partition, fileId));
        return holdsNow(partition, fileId) || (lastLoss != null && !lastLoss.isBefore(commit));
    }

    boolean mayHaveHeld(String partition, String fileId, Snapshot past) {
        return holdsNow(partition, fileId)
                || !losses.get(new RecordIndex.FileGroup(partition, fileId)).stream()
                        .allMatch(past.timeline().committed()::contains);
    }

    /** No other has a group that can have held one. */
    public Set<String> partitions() {
        return partitions;
    }
}
