/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.hudinative.format.Counters;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.cache.ContentHasher;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table at one set of completed instants, as one query sees it. Listing, indexes and schema all answer for that set. */
public final class Snapshot {
    private static final int PARTITIONS_PER_BATCH = 256;
    private static final CacheType<HashCode, SnapshotState> PAST =
            new CacheType<>("pastSnapshots", (_, state) -> state.retainedBytes());
    private final TableAccess table;
    private final SnapshotState state;
    private final SnapshotListing listing;
    private final SnapshotState present;
    private final Supplier<Optional<Snapshot>> standIn;
    private final boolean strict;

    public Snapshot(TableAccess table, SnapshotState state) {
        this(table, state, state, Optional::empty, false);
    }

    Snapshot(
            TableAccess table,
            SnapshotState state,
            SnapshotState present,
            Supplier<Optional<Snapshot>> standIn,
            boolean strict) {
        this.strict = strict;
        this.standIn = standIn;
        this.present = present;
        this.table = table;
        this.state = state;
        this.listing = new SnapshotListing(this, table, state);
    }

    /** The same snapshot, with one scan's work counted apart. */
    public Snapshot forScan(Counters counters) {
        // A listing that was made without the metadata table stays cached, and each scan that uses it says so.
        state.metadataFault()
                .or(() -> IndexFaults.of(table, FilesIndex.PARTITION))
                .ifPresent(fault -> counters.indexFallback(FilesIndex.PARTITION, fault));
        return with(table.countedBy(counters), state);
    }

    /** The same snapshot for work outside a query, which has counters of its own and keeps to one thread. */
    public Snapshot forBackground(Counters counters) {
        return with(table.countedBy(counters).onOneThread(), state);
    }

    /** @param replica a snapshot in another region that has at least these commits, for when this one's is lost */
    public Snapshot withStandIn(Supplier<Optional<Snapshot>> replica) {
        return strict ? this : new Snapshot(table, state, present, replica, false);
    }

    public Snapshot withCache(SharedCache cache) {
        return with(table.withCaches(cache), state);
    }

    private Snapshot with(TableAccess access, SnapshotState other) {
        return new Snapshot(access, other, present, standIn, strict);
    }

    /** The same snapshot, as if the table had no metadata table, unless nothing else can list it. */
    public Snapshot listedFromStorage() {
        if (listing.hasExternalFiles()) {
            return this;
        }
        return with(table, state.withoutMetadataTable());
    }

    /** The table as it was with just these of its commits, and with the schema that they left. */
    public Snapshot restrictTo(Predicate<TimelineInstant> visible) {
        Timeline restricted = timeline().restrictTo(visible);
        if (restricted.writes().equals(timeline().writes())) {
            return this;
        }
        HashCode key = new ContentHasher()
                .add(origin())
                .add(timeline().fingerprint())
                .add(restricted.fingerprint())
                .hash();
        SchemaResolver schema = new SchemaResolver(table, properties(), restricted);
        return with(table, table.cache(PAST).get(key, () -> state.restrictTo(restricted, schema.define(), key)));
    }

    /** Stands for the snapshot's rows in a cache key. It includes the cache scope, and changes with every commit. */
    public HashCode contentKey() {
        return SnapshotState.hash(table, properties(), timeline()).hash();
    }

    /** A cache key that stays the same from commit to commit, but not when the table is restored or made anew. */
    HashCode origin() {
        return state.versions().origin();
    }

    /** Whether the table has commits that this snapshot leaves out. */
    public boolean past() {
        return !state.later().isEmpty();
    }

    /** The snapshot that this one was {@link #restrictTo restricted} from, if any. */
    public Snapshot present() {
        return past() ? with(table, present) : this;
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

    /** What the archive says of the commits before those. */
    public ArchiveEvidence archive() {
        return listing.archive();
    }

    /** Why the table's metadata table is not used, if it has one. */
    public Optional<String> metadataFault() {
        return state.metadataFault();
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
            if (strict) {
                throw e;
            }
            if (HUDI_REGION_UNAVAILABLE.matches(e) && standIn.get().isPresent()) {
                table.counters().indexSkipped(index);
                return Optional.empty();
            }
            StorageErrors.fileFault(e);
            table.counters().indexFallback(index, e.getMessage());
            IndexFaults.record(table, index, e.getMessage());
            return Optional.empty();
        }
    }

    /** In order. It may name partitions that hold no rows any more. */
    public List<String> partitions() {
        return list(SnapshotListing::partitions);
    }

    public FileGroupSteps steps() {
        return new FileGroupSteps(this, listing);
    }

    /** In batches, so that a huge table is never held whole. */
    public Stream<FileSlice> allSlices(List<String> partitions) {
        return Lists.partition(partitions, PARTITIONS_PER_BATCH).stream()
                .flatMap(batch -> slices(batch).stream())
                .flatMap(partition -> partition.slices().stream());
    }

    public PartitionSlices slices(String partition) {
        return slices(List.of(partition)).getFirst();
    }

    /** One result per partition. Those that are not cached are listed together. */
    public List<PartitionSlices> slices(List<String> partitions) {
        return list(source -> source.slices(partitions));
    }

    private <T> T list(Function<SnapshotListing, T> request) {
        try {
            return request.apply(listing);
        } catch (TrinoException outage) {
            HUDI_REGION_UNAVAILABLE.orRethrow(outage);
            Snapshot replica = standIn.get().orElseThrow(() -> outage);
            return request.apply(
                    replica.restrictTo(write -> timeline().committed().contains(write.time())).listing);
        }
    }

    public Optional<ColumnStatsIndex> statistics(String partition) {
        return index(partition).map(metadata -> new ColumnStatsIndex(metadata, partition, properties(), definition()));
    }
}
