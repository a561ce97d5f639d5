/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.metadata.HudiErrorCode.HUDI_INVALID_METADATA;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Suppliers;
import io.hudinative.metadata.Counters;
import io.hudinative.metadata.TableAccess;
import io.hudinative.metadata.cache.CacheKey;
import io.hudinative.metadata.cache.Retained;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.schema.SchemaResolver;
import io.hudinative.metadata.slice.BootstrapIndex;
import io.hudinative.metadata.slice.FileListing;
import io.hudinative.metadata.slice.FileName;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.slice.SliceBuilder;
import io.hudinative.metadata.slice.StorageListing;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.storage.StoredFile;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.table.TableProperties;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.History;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A table at one set of completed instants, as one query sees it. Listing, indexes and schema all answer for that set. */
public final class Snapshot {
    private final TableAccess table;
    private final SnapshotState state;
    private final StorageListing storageListing;
    private final History history;
    private volatile boolean metadataFailed;

    private record Partitions(List<String> paths) implements Retained {
        @Override
        public long retainedBytes() {
            return paths.stream().mapToLong(path -> 64 + path.length()).sum();
        }
    }

    private record ListedPartitionsKey(long epoch) implements CacheKey<Partitions> {}

    private record PartitionsKey(long epoch, List<TimelineInstant> writes) implements CacheKey<Partitions> {}

    private record PastKey(long epoch, List<TimelineInstant> writes, List<TimelineInstant> visible)
            implements CacheKey<SnapshotState> {}

    private record SlicesKey(long version, String partition) implements CacheKey<PartitionSlices> {}

    public Snapshot(TableAccess table, SnapshotState state) {
        this.table = table;
        this.state = state;
        this.storageListing = new StorageListing(table);
        this.history = new History(table, state.properties().historyFolder());
    }

    /** The same snapshot, with one scan's work counted apart. */
    public Snapshot forScan(Counters counters) {
        state.metadataFault().ifPresent(fault -> counters.indexFallback(FilesIndex.PARTITION, fault));
        return new Snapshot(
                new TableAccess(table.storage().countedBy(counters), table.cache(), table.parallel(), counters), state);
    }

    /** The same snapshot, as if the table had no metadata table, unless nothing else can list it. */
    public Snapshot listedFromStorage() {
        if (hasExternalFiles()) {
            return this;
        }
        return new Snapshot(
                table,
                new SnapshotState(
                        properties(),
                        timeline(),
                        commits(),
                        definition(),
                        Optional.empty(),
                        Optional.empty(),
                        state.versions().mirrored(),
                        state.knownFiles(),
                        state.later()));
    }

    /** The table as it was with just these of its commits, and with the schema that they left. */
    public Snapshot restrictTo(Predicate<TimelineInstant> visible) {
        Timeline restricted = timeline().restrictTo(visible);
        if (restricted.writes().equals(timeline().writes())) {
            return this;
        }
        return new Snapshot(
                table,
                table.cache()
                        .get(
                                new PastKey(state.versions().epoch(), timeline().writes(), restricted.writes()),
                                () -> state.restrictTo(
                                        restricted,
                                        TableDefinition.of(
                                                properties(),
                                                new SchemaResolver(table, properties(), restricted).resolve()))));
    }

    /** Whether the table has commits that this snapshot leaves out. */
    public boolean past() {
        return !state.later().isEmpty();
    }

    public TableAccess table() {
        return table;
    }

    public TableProperties properties() {
        return state.properties();
    }

    public TableDefinition definition() {
        return state.definition();
    }

    public Timeline timeline() {
        return state.timeline();
    }

    /** The visible writes of the active timeline, by requested time. */
    public List<Commit> commits() {
        return state.commits();
    }

    /** The metadata table, if it has this partition. Use it for facts about single files. */
    public Optional<MetadataTable> index(String partition) {
        return state.metadata()
                .map(metadata ->
                        new MetadataTable(table, metadata, state.properties().metadataPartitions()))
                .filter(metadata -> metadata.partitions().contains(partition));
    }

    /** As {@link #index}, for the indexes that know only the present. */
    public Optional<MetadataTable> currentIndex(String partition) {
        return index(partition).filter(_ -> state.metadata().orElseThrow().describesSnapshot());
    }

    /** Runs a lookup, or reports the index as damaged and gives nothing, so that the caller takes a slower path. */
    public <T> Optional<T> tryIndex(String index, Supplier<T> lookup) {
        try {
            return Optional.of(lookup.get());
        } catch (TrinoException e) {
            if (!StorageErrors.isFileFault(e)) {
                throw e;
            }
            table.counters().indexFallback(index, e.getMessage());
            // The metadata table may have been compacted and cleaned since its timeline was read.
            table.cache().invalidate(new SnapshotState.Key(table.storage().cacheScope()));
            return Optional.empty();
        }
    }

    /** In order. It may name partitions that hold no rows any more. */
    public List<String> partitions() {
        PartitionVersions versions = state.versions();
        return table.cache()
                .get(new PartitionsKey(versions.epoch(), timeline().writes()), () -> {
                    Set<String> paths = new TreeSet<>(versions.changed().keySet());
                    paths.addAll(table.cache()
                            .get(
                                    new ListedPartitionsKey(versions.epoch()),
                                    () -> new Partitions(List.copyOf(list(FileListing::partitions))))
                            .paths());
                    commits()
                            .forEach(commit ->
                                    paths.addAll(commit.metadata().writes().keySet()));
                    // One that was dropped and cleaned since is not listed, and its loss must be noticed.
                    state.later()
                            .forEach(commit -> paths.addAll(commit.metadata().partitions()));
                    return new Partitions(List.copyOf(paths));
                })
                .paths();
    }

    public PartitionSlices slices(String partition) {
        return slices(List.of(partition)).getFirst();
    }

    /** One result per partition. Those that are not cached are listed together. */
    public List<PartitionSlices> slices(List<String> partitions) {
        Map<String, PartitionSlices> found = new HashMap<>();
        partitions.forEach(partition ->
                table.cache().getIfPresent(slicesKey(partition)).ifPresent(slices -> found.put(partition, slices)));
        List<String> missing = partitions.stream()
                .filter(partition -> !found.containsKey(partition))
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            Map<String, List<StoredFile>> files = list(listing -> listing.files(missing));
            boolean fromMetadata =
                    state.knownFiles().isPresent() || (state.metadata().isPresent() && !metadataFailed);
            Supplier<List<Commit>> later = Suppliers.memoize(this::laterCommits);
            missing.forEach(partition -> found.put(
                    partition,
                    table.cache()
                            .get(
                                    slicesKey(partition),
                                    () -> build(partition, files.get(partition), fromMetadata, later))));
        }
        return partitions.stream().map(found::get).toList();
    }

    private SlicesKey slicesKey(String partition) {
        return new SlicesKey(state.versions().of(partition), partition);
    }

    private <T> T list(Function<FileListing, T> request) {
        if (state.knownFiles().isPresent()) {
            return request.apply(FileListing.of(state.knownFiles().get()));
        }
        Optional<MetadataTable> metadata = index(FilesIndex.PARTITION).filter(_ -> !metadataFailed);
        return metadata.flatMap(index -> tryIndex(FilesIndex.PARTITION, () -> request.apply(new FilesIndex(index))))
                .orElseGet(() -> {
                    if (hasExternalFiles()) {
                        throw new TrinoException(
                                HUDI_INVALID_METADATA,
                                "Hudi table %s holds another format's files, which only its metadata table can list, and that is missing or damaged. Sync the table again"
                                        .formatted(table.storage().location()));
                    }
                    metadataFailed = true;
                    return request.apply(storageListing);
                });
    }

    /** Storage does not show which of such files belong to the table, and commits name only the recent ones. */
    private boolean hasExternalFiles() {
        // A commit's files are all of one kind.
        return commits().stream()
                .anyMatch(commit -> commit.metadata().writes().values().stream()
                        .filter(writes -> !writes.isEmpty())
                        .limit(1)
                        .anyMatch(writes -> FileName.external(writes.getFirst().fileName())));
    }

    private PartitionSlices build(
            String partition, List<StoredFile> files, boolean fromMetadata, Supplier<List<Commit>> later) {
        PartitionSlices slices = new SliceBuilder(
                        table.storage().location(), properties(), timeline(), commits(), history)
                .build(partition, partition, files, fromMetadata);
        boolean listingIsNewer = !fromMetadata
                && files.stream()
                        .flatMap(file -> FileName.parse(file.name()).stream())
                        .anyMatch(name -> !timeline().committed().contains(name.instant()));
        if (listingIsNewer || past()) {
            new CleanedFiles(
                            slices,
                            timeline().committed(),
                            files,
                            state.knownFiles().isEmpty())
                    .newestLoss(listingIsNewer ? later.get() : state.later())
                    .ifPresent(loss -> {
                        throw past()
                                ? TimeTravel.cleaned(this, loss)
                                : StorageErrors.missing(table.storage().location(), loss.path(), null);
                    });
        }
        slices.slices().stream()
                .flatMap(slice -> slice.base().stream())
                .filter(base -> !base.name().endsWith(".parquet") && !FileName.external(base.name()))
                .findFirst()
                .ifPresent(base -> {
                    throw TableProperties.unsupported(
                            table.storage().location(),
                            "%s base files, such as %s; only Parquet is supported"
                                    .formatted(
                                            com.google.common.io.Files.getFileExtension(base.name())
                                                    .toUpperCase(ENGLISH),
                                            base.name()));
                });
        return properties()
                .bootstrapSource()
                .map(source -> BootstrapIndex.attachSources(table, source, slices))
                .orElse(slices);
    }

    private List<Commit> laterCommits() {
        Timeline now = Timeline.list(table.storage(), properties().timelineFolder());
        return Commit.loadAll(
                table,
                now.writes().stream()
                        .filter(write -> !timeline().committed().contains(write.time()))
                        .toList());
    }
}
