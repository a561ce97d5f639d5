/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import com.google.common.io.Files;
import io.airlift.slice.SizeOf;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.BootstrapIndex;
import io.hudinative.metadata.slice.CommitHistory;
import io.hudinative.metadata.slice.FileListing;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.ListingSource;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.slice.SliceBuilder;
import io.hudinative.metadata.slice.StorageListing;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Lists a snapshot's partitions and builds their slices. File names come from the metadata table where that works, and
 * from storage otherwise.
 */
final class SnapshotListing {
    // A listing takes several times the memory of its slices.
    private static final int PARTITIONS_PER_LISTING = 512;
    private static final CacheType<HashCode, List<String>> LISTED_PARTITIONS =
            new CacheType<>("listedPartitions", (_, paths) -> estimatedSizeOf(paths, SizeOf::estimatedSizeOf));
    private static final CacheType<PartitionsKey, List<String>> PARTITIONS =
            new CacheType<>("partitions", (_, paths) -> estimatedSizeOf(paths, SizeOf::estimatedSizeOf));
    private static final CacheType<SlicesKey, PartitionSlices> SLICES =
            new CacheType<>("slices", (key, slices) -> estimatedSizeOf(key.partition()) + slices.retainedBytes());

    private final Snapshot snapshot;
    private final TableAccess table;
    private final SnapshotState state;
    private final StorageListing storageListing;
    private final ArchiveEvidence archive;
    private final Supplier<Predicate<InstantTime>> indexedByListing;
    private volatile boolean metadataFailed;

    private record PartitionsKey(HashCode origin, HashCode writes) {}

    private record SlicesKey(HashCode version, String partition) {}

    SnapshotListing(Snapshot snapshot, TableAccess table, SnapshotState state) {
        this.snapshot = snapshot;
        this.table = table;
        this.state = state;
        this.storageListing = new StorageListing(table);
        this.archive = new ArchiveEvidence(table, state.properties().archiveFolders(), state.timeline());
        this.indexedByListing =
                Suppliers.memoize(() -> state.metadata().orElseThrow().foundByListing(table));
    }

    ArchiveEvidence archive() {
        return archive;
    }

    List<String> partitions() {
        PartitionVersions versions = state.versions();
        return table.cache(PARTITIONS)
                .get(new PartitionsKey(versions.origin(), state.timeline().fingerprint()), () -> {
                    Set<String> paths = new TreeSet<>(versions.changed().keySet());
                    paths.addAll(table.cache(LISTED_PARTITIONS).get(versions.origin(), this::listPartitions));
                    state.commits()
                            .forEach(commit ->
                                    paths.addAll(commit.metadata().writes().keySet()));
                    // A partition that was dropped and cleaned since is no longer listed, but a query of it must notice
                    // the loss.
                    state.later()
                            .forEach(commit -> paths.addAll(commit.metadata().partitions()));
                    return List.copyOf(paths);
                });
    }

    private List<String> listPartitions() {
        Set<String> paths = new HashSet<>(list(FileListing::partitions));
        if (source() == ListingSource.STORAGE) {
            laterCommits().forEach(commit -> paths.addAll(commit.metadata().partitions()));
        }
        return List.copyOf(paths);
    }

    /** Tells where file names come from. This changes to storage once the metadata table has failed. */
    private ListingSource source() {
        return state.knownFiles().isPresent() || (state.metadata().isPresent() && !metadataFailed)
                ? ListingSource.FILES_INDEX
                : ListingSource.STORAGE;
    }

    /** A partition's files, with where they came from and the commits that they may show beyond the snapshot. */
    record Listed(String partition, List<StoredFile> files, ListingSource source, Supplier<List<Commit>> later) {}

    List<Listed> listFiles(List<String> partitions) {
        Map<String, List<StoredFile>> files = list(listing -> listing.files(partitions));
        ListingSource source = source();
        Supplier<List<Commit>> later = Suppliers.memoize(this::laterCommits);
        List<Listed> listed = new ArrayList<>();
        for (String partition : partitions) {
            // The metadata table keeps the old names of renamed logs.
            if (source == ListingSource.FILES_INDEX
                    && state.knownFiles().isEmpty()
                    && SliceBuilder.mayHaveRenamed(state.properties(), state.timeline(), files.get(partition))) {
                List<StoredFile> real = storageListing.files(List.of(partition)).get(partition);
                listed.add(new Listed(partition, real, ListingSource.STORAGE, later));
            } else {
                listed.add(new Listed(partition, files.get(partition), source, later));
            }
        }
        return listed;
    }

    List<PartitionSlices> slices(List<String> partitions) {
        Map<String, PartitionSlices> found = new ConcurrentHashMap<>();
        partitions.forEach(partition -> table.cache(SLICES)
                .getIfPresent(slicesKey(partition))
                .ifPresent(slices -> found.put(partition, slices)));
        List<String> missing = partitions.stream()
                .filter(partition -> !found.containsKey(partition))
                .distinct()
                .toList();
        table.parallel().onCores().forEach(Lists.partition(missing, PARTITIONS_PER_LISTING), batch -> {
            LostCommits lost = new LostCommits(table, state.timeline());
            List<Listed> listings = listFiles(batch);
            Map<String, List<StoredFile>> evidence = evidenceOfLoss(lost, listings);
            for (Listed listed : listings) {
                found.put(listed.partition(), table.cache(SLICES).get(slicesKey(listed.partition()), () -> {
                    PartitionSlices slices = build(listed, state.timeline().committed(), state.commits());
                    checkNotCleaned(
                            slices, listed, state.timeline().committed(), commitsAfterSnapshot(listed), () -> snapshot);
                    List<StoredFile> files = evidence.getOrDefault(listed.partition(), List.of());
                    lost.checkFiles(slices, files, state.commits(), listed.later());
                    return slices;
                }));
            }
        });
        return partitions.stream().map(found::get).toList();
    }

    /**
     * Returns the files on storage that {@link LostCommits#checkFiles} needs. The metadata table hides the files of a
     * pending write, so storage is listed in the rare case that the metadata table has committed such a write.
     */
    private Map<String, List<StoredFile>> evidenceOfLoss(LostCommits lost, List<Listed> listings) {
        if (lost.suspects().isEmpty() || snapshot.past() || state.knownFiles().isPresent()) {
            return Map.of();
        }
        if (source() == ListingSource.STORAGE) {
            return listings.stream().collect(toImmutableMap(Listed::partition, Listed::files));
        }
        return snapshot.index(FilesIndex.PARTITION)
                .filter(metadata -> lost.suspects().stream().anyMatch(metadata::hasCompleted))
                .map(_ -> storageListing.files(Lists.transform(listings, Listed::partition)))
                .orElse(Map.of());
    }

    private SlicesKey slicesKey(String partition) {
        return new SlicesKey(state.versions().keyOf(partition), partition);
    }

    private <T> T list(Function<FileListing, T> request) {
        if (state.knownFiles().isPresent()) {
            return request.apply(new FileListing.Known(state.knownFiles().get()));
        }
        Optional<MetadataTable> metadata = snapshot.index(FilesIndex.PARTITION).filter(_ -> !metadataFailed);
        return metadata.flatMap(
                        index -> snapshot.tryIndex(FilesIndex.PARTITION, () -> request.apply(new FilesIndex(index))))
                .orElseGet(() -> {
                    if (hasExternalFiles()) {
                        throw new TrinoException(
                                HUDI_INVALID_METADATA,
                                "Hudi table %s holds another format's files, which only its metadata table can list, and that is missing or damaged. Sync the table again"
                                        .formatted(table.location()));
                    }
                    metadataFailed = true;
                    return request.apply(storageListing);
                });
    }

    /**
     * Whether the table consists of another format's files, as Apache XTable writes it. Storage does not show which of
     * those belong to the table, and the active commits name only the recent ones.
     */
    boolean hasExternalFiles() {
        // A commit's files are all of one kind.
        return state.commits().stream()
                .anyMatch(commit -> commit.metadata().writes().values().stream()
                        .filter(writes -> !writes.isEmpty())
                        .limit(1)
                        .anyMatch(writes -> FileName.external(writes.getFirst().fileName())));
    }

    /** Returns the commits that the snapshot leaves out, but whose effects the listing may already show. */
    List<Commit> commitsAfterSnapshot(Listed listed) {
        return listed.source() == ListingSource.STORAGE ? listed.later().get() : state.later();
    }

    /**
     * Fails if the cleaner has deleted a file that the slices should have.
     *
     * @param owner gives the snapshot that the slices belong to, for the error message
     */
    void checkNotCleaned(
            PartitionSlices slices,
            Listed listed,
            CommittedInstants committed,
            List<Commit> later,
            Supplier<Snapshot> owner) {
        if (later.isEmpty()) {
            return;
        }
        new CleanedFiles(slices, committed, listed.files(), state.knownFiles().isEmpty())
                .newestLoss(later, new CompactedLogs(table))
                .ifPresent(loss -> {
                    throw owner.get().past() ? InstantErrors.cleaned(owner.get(), loss) : table.missing(loss.path());
                });
    }

    /** @param commits the committed instants that wrote to the listed files, with their metadata */
    PartitionSlices build(Listed listed, CommittedInstants committed, List<Commit> commits) {
        boolean indexed = listed.source() == ListingSource.FILES_INDEX
                && state.knownFiles().isEmpty();
        PartitionSlices slices = new SliceBuilder(
                        table.location(),
                        new CommitHistory(state.properties(), state.timeline(), committed, commits, archive))
                .build(
                        listed.partition(),
                        listed.partition(),
                        listed.files(),
                        listed.source(),
                        instant -> !indexed || indexedByListing.get().test(instant));
        for (FileSlice slice : slices.slices()) {
            String name = slice.base().map(BaseFile::name).orElse(null);
            if (name != null && !name.endsWith(".parquet") && !FileName.external(name)) {
                throw TableProperties.unsupported(
                        table.location(),
                        "%s base files, such as %s; only Parquet is supported"
                                .formatted(Files.getFileExtension(name).toUpperCase(ENGLISH), name));
            }
        }
        return state.properties()
                .bootstrapSource()
                .map(source -> BootstrapIndex.attachSources(table, source, slices))
                .orElse(slices);
    }

    /**
     * Lists the timeline again for the commits that have completed since the snapshot. Only their metadata tells what
     * the cleaner may have deleted, so this fails if one of them may already have been archived.
     */
    private List<Commit> laterCommits() {
        Timeline known = state.timeline().unrestricted();
        Timeline now = Timeline.list(table.storage(), state.properties().timelineFolder());
        boolean unseenMayBeArchived = known.instants().stream()
                .filter(instant -> instant.write()
                        && (!instant.completed() || known.newest().equals(Optional.of(instant.time()))))
                .anyMatch(instant -> now.committed().contains(instant.time())
                        && now.find(instant.time()).isEmpty());
        if (unseenMayBeArchived) {
            throw new TrinoException(
                    HUDI_MISSING_FILE,
                    "Hudi table %s has archived the commits of this query's snapshot, and may have cleaned its files: run the query again"
                            .formatted(table.location()));
        }
        return Commit.loadAll(
                table,
                now.writes().stream()
                        .filter(write -> !state.timeline().committed().contains(write.time()))
                        .toList());
    }
}
