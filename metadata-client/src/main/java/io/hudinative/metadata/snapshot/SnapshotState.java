/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static java.util.Comparator.comparing;

import com.google.common.hash.HashCode;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.cache.ContentHasher;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The part of a snapshot that is cached and shared between queries. It holds no file system, and so no user's
 * credentials.
 *
 * @param commits the timeline's visible writes, with their metadata
 * @param metadataFault why the metadata table is not used, if the table has one
 * @param knownFiles for a replica, the files of archived commits by partition. A replica is never listed, because its
 *     files arrive in any order
 * @param later for a past snapshot, the commits that it leaves out. Listings already show their effects
 */
public record SnapshotState(
        TableProperties properties,
        Timeline timeline,
        List<Commit> commits,
        TableDefinition definition,
        Optional<MetadataTimeline> metadata,
        Optional<String> metadataFault,
        PartitionVersions versions,
        Optional<Map<String, List<StoredFile>>> knownFiles,
        List<Commit> later)
        implements Retained {

    public static SnapshotState ofKnownFiles(
            TableAccess table,
            TableProperties stored,
            Timeline timeline,
            Map<String, List<StoredFile>> files,
            Optional<MetadataTimeline> metadata) {
        TableProperties properties = new StagedProperties(table, stored).inEffect(timeline);
        ContentHasher origin = hash(table, properties, timeline).add("known files");
        files.values().forEach(partition -> partition.forEach(origin::add));
        return new SnapshotState(
                properties,
                timeline,
                Commit.loadAll(table, timeline.writes()),
                new SchemaResolver(table, properties, timeline).define(),
                metadata,
                Optional.empty(),
                PartitionVersions.of(origin.hash()),
                Optional.of(files),
                List.of());
    }

    /** Begins a hash with all that decides a snapshot's rows. */
    static ContentHasher hash(TableAccess table, TableProperties properties, Timeline timeline) {
        ContentHasher hasher = new ContentHasher().add(table.storage().cacheScope());
        new TreeMap<>(properties.values())
                .forEach((name, value) -> hasher.add(name).add(value));
        return hasher.add(timeline.unrestricted().fingerprint()).add(timeline.fingerprint());
    }

    SnapshotState withoutMetadataTable() {
        PartitionVersions apart = versions.variant("listed from storage");
        return new SnapshotState(
                properties,
                timeline,
                commits,
                definition,
                Optional.empty(),
                Optional.empty(),
                apart,
                knownFiles,
                later);
    }

    /** @param other a timeline with the same completed actions as this one, but with other pending ones */
    SnapshotState withPendingOf(Timeline other) {
        PartitionVersions next = versions.advance(timeline, other, commits);
        return new SnapshotState(
                properties, other, commits, definition, metadata, metadataFault, next, knownFiles, later);
    }

    /** @param restricted this state's timeline without some of its commits */
    SnapshotState restrictTo(Timeline restricted, TableDefinition schema, HashCode key) {
        Predicate<Commit> visible = commit -> restricted.committed().completed().contains(commit.time());
        return new SnapshotState(
                properties,
                restricted,
                commits.stream().filter(visible).toList(),
                schema,
                metadata.map(MetadataTimeline::forPastSnapshot),
                metadataFault,
                PartitionVersions.of(key),
                knownFiles,
                Stream.concat(commits.stream().filter(visible.negate()), later.stream())
                        .sorted(comparing(Commit::time))
                        .toList());
    }

    @Override
    public long retainedBytes() {
        long files = knownFiles.orElse(Map.of()).values().stream()
                .mapToLong(List::size)
                .sum();
        long bodies = Stream.of(
                        commits, later, metadata.map(MetadataTimeline::commits).orElse(List.of()))
                .flatMap(List::stream)
                .mapToLong(commit -> commit.metadata().retainedBytes())
                .sum();
        long entries =
                (long) timeline.instants().size() + definition.schema().fields().size();
        return 20_000 + 500 * entries + 100L * versions.changed().size() + 200 * files + bodies;
    }
}
