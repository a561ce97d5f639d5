/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.replica;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import io.airlift.slice.Slice;
import io.hudinative.commit.file.PartitionMarker;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The primary at one moment: a snapshot, and the files of {@code .hoodie} that belong to it. */
record PrimaryState(Snapshot snapshot, TableFiles files, Slice properties, Instant time) {
    private static final int ATTEMPTS = 20;

    static PrimaryState take(TableAccess table) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Instant time = Instant.now();
            Optional<Slice> properties = table.storage().readCurrent(TableProperties.PATH);
            Snapshot snapshot = SnapshotLoader.strict(table).orElseThrow(() -> table.missing(TableProperties.PATH));
            TableFiles files = TableFiles.list(table.storage(), snapshot.properties());
            List<TimelineInstant> completed = snapshot.timeline().completed();
            if (properties.isPresent()
                    && properties.equals(table.storage().readCurrent(TableProperties.PATH))
                    && completed.stream().map(TimelineInstant::file).allMatch(files::has)
                    && completed.equals(
                            Timeline.list(table.storage(), snapshot.properties().timelineFolder())
                                    .completed())) {
                if (snapshot.timeline().instants().stream()
                        .noneMatch(instant -> !instant.completed() && instant.is(Action.RESTORE))) {
                    return new PrimaryState(snapshot, files, properties.get(), time);
                }
            }
        }
        throw new TrinoException(
                TRANSACTION_CONFLICT,
                "Hudi table %s is being restored, or changed during each of %s attempts to list it"
                        .formatted(table.location(), ATTEMPTS));
    }

    /** Returns the instants that a replica gets. A planned compaction is one, as other commits name their logs after it. */
    List<TimelineInstant> instants() {
        return snapshot.timeline().instants().stream()
                .filter(instant -> instant.completed() || instant.is(Action.COMPACTION))
                .toList();
    }

    List<TimelineInstant> metadataInstants() {
        return snapshot.index(FilesIndex.PARTITION).stream()
                .map(metadata -> metadata.timeline().timeline())
                .flatMap(timeline -> timeline.instants().stream()
                        .filter(instant ->
                                (instant.completed() && !timeline.hiddenWrites().contains(instant))
                                        || (!instant.completed() && instant.is(Action.COMPACTION))))
                .toList();
    }

    /** Returns the base files and logs of the metadata table, without those of writes that are under way. */
    Stream<StoredFile> indexFiles() {
        return snapshot.index(FilesIndex.PARTITION).stream().flatMap(metadata -> {
            Set<String> current = metadata.partitions().stream()
                    .flatMap(index -> metadata.shards(index).stream())
                    .flatMap(shard -> shard.files().stream())
                    .map(StoredFile::path)
                    .collect(toImmutableSet());
            Set<String> named = metadata.timeline().commits().stream()
                    .flatMap(commit -> paths(commit, MetadataTimeline.FOLDER))
                    .collect(toImmutableSet());
            CommittedInstants committed = metadata.timeline().timeline().committed();
            return files.byPath().values().stream()
                    .filter(PrimaryState::isIndexFile)
                    .filter(file -> current.contains(file.path())
                            || named.contains(file.path())
                            || FileName.parse(file.name())
                                    .filter(name -> committed.contains(name.instant())
                                            && (!name.log()
                                                    || snapshot.properties().hasCompletionTimes()))
                                    .isPresent());
        });
    }

    /** Returns what is neither an instant nor an index's data, such as archives, schemas and markers. */
    Stream<StoredFile> otherFiles() {
        return files.byPath().values().stream()
                .filter(file -> !files.isInstant(file) && !isIndexFile(file))
                .filter(file -> !file.name().endsWith(".schemacommit")
                        || snapshot.timeline()
                                .committed()
                                .contains(InstantTime.of(file.name().replaceFirst("\\D.*", ""))));
    }

    private static boolean isIndexFile(StoredFile file) {
        return file.path().startsWith(MetadataTimeline.FOLDER + "/")
                && !file.path().startsWith(MetadataTimeline.FOLDER + "/.hoodie/")
                && FileName.parse(file.name()).isPresent();
    }

    /** Picks the data files of completed commits out of a listing of the whole table. */
    List<StoredFile> committedAmong(List<StoredFile> listing) {
        Set<String> known = Stream.concat(
                        snapshot.allSlices(snapshot.partitions())
                                .flatMap(slice -> slice.files().stream())
                                .map(StoredFile::path),
                        snapshot.commits().stream().flatMap(commit -> paths(commit, "")))
                .collect(toImmutableSet());
        // Before table version 8, a log's name does not tell which commit wrote it.
        return listing.stream()
                .filter(file -> known.contains(file.path())
                        || file.name().startsWith(PartitionMarker.NAME)
                        || dataName(file)
                                .filter(name -> snapshot.timeline().committed().contains(name.instant())
                                        && (!name.log() || snapshot.properties().hasCompletionTimes()))
                                .isPresent())
                .toList();
    }

    static Optional<FileName> dataName(StoredFile file) {
        return FileName.parse(file.name().replaceFirst("\\.cdc$", ""));
    }

    /** Returns the paths of the files that a commit wrote, below a folder. */
    static Stream<String> paths(Commit commit, String folder) {
        return commit.metadata().writes().entrySet().stream()
                .flatMap(writes -> writes.getValue().stream()
                        .flatMap(write -> Stream.concat(
                                Stream.of(write.fileName()),
                                write.changeFiles().keySet().stream().map(path -> new StoredFile(path, 0, 0).name())))
                        .map(name -> StoredFile.join(folder, StoredFile.join(writes.getKey(), name))));
    }
}
