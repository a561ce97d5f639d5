/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.replica;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Takes a replica over commits that the primary has archived or cleaned, and that it therefore cannot go through one by
 * one. The primary's whole timeline is copied to a side folder first. From table version 8 on, hoodie.properties names
 * the timeline's folder, so one write of that file shows every engine the new state, while the real folder is brought up
 * to date. Before version 8 the replica is no table during that last step, which then needs nothing more of the primary.
 */
final class InterimTimeline {
    /** The start of such a folder's path. The next run deletes it, as a reader may still be listing it when this one ends. */
    static final String FOLDERS = ".hoodie/.trino/timeline-";
    // The commit that hides dead file groups is the only one to complete at the very time at which it began.
    private static final Pattern COVER = Pattern.compile(Pattern.quote(FOLDERS) + ".*/(\\d+)_\\1\\.replacecommit");

    private final PrimaryState primary;
    private final LockedTable replica;
    private final String folder;

    InterimTimeline(PrimaryState primary, LockedTable replica) {
        this.primary = primary;
        this.replica = replica;
        this.folder = FOLDERS + UUID.randomUUID();
    }

    static boolean isCover(StoredFile file) {
        return COVER.matcher(file.path()).matches();
    }

    /** Returns where the copy of one of the files in the primary's timeline folder lies. */
    String pathOf(StoredFile file) {
        return folder + file.path().substring(primary.files().timelineFolder().length());
    }

    /** @param surplus the paths of the replica's data files that the primary no longer has */
    void switchOver(List<String> surplus) {
        Snapshot snapshot = primary.snapshot();
        if (!snapshot.properties().hasCompletionTimes()) {
            PropertiesFile.delete(replica.files());
            return;
        }
        // To the new timeline, every file that is older than its first instant is committed. So those that never were
        // go first.
        CommittedInstants committed = Timeline.list(
                        replica.table().storage(), replica.properties().timelineFolder())
                .committed();
        Map<Boolean, List<StoredFile>> files = surplus.stream()
                .map(path -> new StoredFile(path, 0, 0))
                .collect(Collectors.partitioningBy(file -> committed.contains(
                        PrimaryState.dataName(file).orElseThrow().instant())));
        replica.files().delete(Lists.transform(files.get(false), StoredFile::path));
        hideDeadGroups(snapshot, files.get(true));
        PropertiesFile.update(replica, values -> {
            values.clear();
            values.putAll(
                    Maps.filterKeys(snapshot.properties().values(), key -> !key.startsWith(IndexBuilder.INDEXES)));
            values.put("hoodie.timeline.path", folder.substring(".hoodie/".length()));
        });
    }

    /** The commit that replaced a file group may be archived, while the replica needs the group's files until the switch. */
    private void hideDeadGroups(Snapshot snapshot, List<StoredFile> surplus) {
        SetMultimap<String, String> dead = TreeMultimap.create();
        surplus.forEach(file -> dead.put(
                file.folder(), PrimaryState.dataName(file).orElseThrow().fileId()));
        dead.entries()
                .removeIf(group ->
                        snapshot.slices(group.getKey()).find(group.getValue()).isPresent());
        // A group that an active commit replaces is still part of the history before that commit.
        snapshot.commits()
                .forEach(commit -> commit.metadata()
                        .replacedFileIds()
                        .forEach((partition, fileIds) -> dead.get(partition).removeAll(fileIds)));
        if (!dead.isEmpty()) {
            InstantTime time = snapshot.timeline().committed().archivedBefore().previous();
            new TimelineFiles(replica.files(), folder, true)
                    .complete(
                            time,
                            Action.REPLACECOMMIT,
                            time,
                            new Bodies.HoodieReplaceCommitMetadata(
                                    Map.of(),
                                    false,
                                    Map.of(),
                                    "INSERT_OVERWRITE",
                                    Maps.transformValues(dead.asMap(), List::copyOf)));
        }
    }
}
