/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.collect.Sets;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.MetadataCommit;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.write.OtherWriters;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Drops indexes. An index counts only while hoodie.properties lists it, so it goes from there first. */
public record IndexRemoval(LockedTable table) {
    /** Drops an index with those that need it, and returns their number. */
    public int drop(String name) {
        TableProperties properties = table.properties();
        Set<String> present = Sets.union(properties.metadataPartitions(), properties.unfinishedMetadataPartitions());
        String index = resolve(name, present)
                .orElseThrow(() -> new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The table has no index '%s'. Its indexes are %s".formatted(name, new TreeSet<>(present))));
        Set<String> dropped = present.stream()
                .filter(other -> other.equals(index)
                        || switch (index) {
                            case FilesIndex.PARTITION -> true;
                            case ColumnStatsIndex.PARTITION -> other.equals(PartitionStatsIndex.PARTITION);
                            case RecordIndex.PARTITION -> other.startsWith(SecondaryIndex.PREFIX);
                            default -> false;
                        })
                .collect(toImmutableSet());
        remove(dropped);
        return dropped.size();
    }

    /** Finds an index by its own name, or a secondary index by that of its column. */
    Optional<String> resolve(String name, Set<String> present) {
        return present.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .or(() -> IndexDefinition.read(table.access(), table.properties()).values().stream()
                        .filter(index -> index.indexName().startsWith(SecondaryIndex.PREFIX)
                                && present.contains(index.indexName())
                                && name.equalsIgnoreCase(
                                        SecondaryIndex.PREFIX + String.join(",", index.sourceFields())))
                        .map(IndexDefinition::indexName)
                        .findFirst());
    }

    public void remove(Set<String> indexes) {
        // A write that is under way would commit to an index that is gone, or leave out one that is built next.
        new OtherWriters(table.table())
                .pending(table.timeline()).stream().findFirst().ifPresent(write -> {
                    throw table.table()
                            .conflict("an index cannot be dropped while the write %s is under way".formatted(write));
                });
        IndexBuilder builder = new IndexBuilder(table, table.properties());
        builder.list(indexes, false);
        builder.updateDefinitions(definitions -> definitions.keySet().removeAll(indexes));
        if (!indexes.contains(FilesIndex.PARTITION)) {
            // The plan of a pending compaction names files of the indexes that go, and Spark would fail without those.
            new MetadataCompaction(table, Optional.empty()).finishPending();
        }
        deleteUnlisted();
    }

    /** Deletes the files of dropped indexes, and what a failed build has left. */
    public void deleteUnlisted() {
        TableProperties properties = table.properties();
        Set<String> listed = Sets.union(properties.metadataPartitions(), properties.unfinishedMetadataPartitions());
        if (!listed.contains(FilesIndex.PARTITION)) {
            table.files().deleteFolder(MetadataTimeline.FOLDER);
            return;
        }
        TableStorage storage = table.table().storage();
        storage.listFolderNames(MetadataTimeline.FOLDER).stream()
                .filter(folder -> !folder.startsWith(".") && !listed.contains(folder))
                .forEach(folder -> table.files().deleteFolder(MetadataTimeline.FOLDER + "/" + folder));
        // A failed build leaves a pending commit in the metadata table. That commit would hold archival up, and Hudi's
        // rollback of it would delete a file of the next build.
        Timeline data = table.timeline();
        Timeline.list(storage, MetadataCommit.timelineOf(table, properties).folder()).instants().stream()
                .filter(instant -> instant.is(Action.DELTACOMMIT) && !instant.completed())
                .map(TimelineInstant::time)
                .filter(time ->
                        properties.hasCompletionTimes() ? data.find(time).isEmpty() : IndexBuilder.isReserved(time))
                .forEach(time -> new MetadataCommit(table, time).undo());
    }
}
