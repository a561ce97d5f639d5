/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.commit.file.NewFileNames;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.commit.timeline.TimelineFiles;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Commits to the metadata table, and undoes that. An action commits there first, under its own time, and readers ignore
 * that commit until the action has completed in the data table. All of this happens under the table's lock, because
 * some of Hudi's writers roll back any commit that they find pending in the metadata table.
 */
public record MetadataCommit(LockedTable table, InstantTime time) {
    public void commit(IndexUpdate update) {
        MetadataTable metadata = table.metadata().orElseThrow();
        TimelineFiles timeline =
                TimelineFiles.ofMetadata(table.files(), metadata.timeline().properties());
        PlannedGroups planned =
                PlannedGroups.of(table.access(), metadata.timeline().timeline());
        NewFileNames names = new NewFileNames(time, token(), timeline.completionTimes());
        Map<IndexUpdate.Shard, ShardLog> logs = update.toLogs(metadata, time);
        table.lock().check();
        timeline.start(time, Action.DELTACOMMIT, Optional.empty());
        List<WrittenFile> written = table.access().parallel().map(List.copyOf(logs.keySet()), key -> {
            FileSlice shard = metadata.shards(key.index()).get(key.number());
            // A plan names the shard by its index, and the slice names it by its folder.
            FileSlice inPlan = new FileSlice(
                    key.index(), shard.base(), shard.logs(), shard.committed(), shard.logsNamedForCommits());
            return logs.get(key)
                    .writeTo(table.files(), shard, names.log(inPlan, planned).format(""));
        });
        timeline.complete(time, Action.DELTACOMMIT, table.newTime(), body("UPSERT_PREPPED", written));
    }

    public static Bodies.HoodieCommitMetadata body(String operation, List<WrittenFile> files) {
        return new Bodies.HoodieCommitMetadata(
                WrittenFile.statsByPartition(files),
                operation.equals("COMPACT"),
                Map.of("schema", MetadataRecords.TABLE_SCHEMA),
                operation);
    }

    /** The metadata table has a version of its own. Spark's compaction procedure raises it under a table of version 6. */
    public static TimelineFiles timelineOf(LockedTable table, TableProperties dataProperties) {
        String path = MetadataTimeline.FOLDER + "/" + TableProperties.PATH;
        return TimelineFiles.ofMetadata(
                table.files(),
                table.table()
                        .storage()
                        .readCurrent(path)
                        .map(TableProperties::parse)
                        .orElse(dataProperties));
    }

    /** Removes the commit and its logs, however far it got. */
    public void undo() {
        TableProperties properties = table.properties();
        if (!properties.metadataPartitions().contains(FilesIndex.PARTITION)) {
            return;
        }
        TimelineFiles timeline = timelineOf(table, properties);
        TimelineInstant commit = Timeline.list(table.table().storage(), timeline.folder())
                .find(time)
                .orElse(null);
        if (commit == null) {
            return;
        }
        Set<String> named = commit.completed() ? writtenBy(commit) : Set.of();
        if (commit.completed()) {
            table.files().delete(commit.file().path());
        }
        for (String index : properties.metadataPartitions()) {
            table.files()
                    .delete(table.table().storage().list(MetadataTimeline.FOLDER + "/" + index).stream()
                            .filter(file -> named.contains(file.name())
                                    || FileName.parse(file.name())
                                            .filter(name -> name.token().equals(token())
                                                    || (timeline.completionTimes()
                                                            && name.instant().equals(time)))
                                            .isPresent())
                            .map(StoredFile::path)
                            .toList());
        }
        timeline.deletePending(commit);
        new WorkFiles(table.files().at(table.files().location().appendPath(MetadataTimeline.FOLDER)), time).delete();
        table.changed();
    }

    /** Returns the logs that the commit began. Before table version 8, Hudi may also have appended to older ones. */
    private Set<String> writtenBy(TimelineInstant commit) {
        return Commit.load(table.access(), commit)
                .metadata()
                .allWrites()
                .filter(write -> write.logOffset() == 0)
                .map(WriteStat::fileName)
                .collect(toImmutableSet());
    }

    /**
     * Before table version 8 a log's name lacks its commit, so the token spells that, as three numbers. The third is the
     * suffix that tells the build of an index from the commit before it.
     */
    private String token() {
        String digits = time.withoutSuffix().text();
        return "%s-%s-%s"
                .formatted(
                        Integer.parseInt(digits.substring(0, 8)),
                        Integer.parseInt(digits.substring(8)),
                        Integer.parseInt("0" + time.text().substring(digits.length())));
    }
}
