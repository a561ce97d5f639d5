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

/**
 * A table at one set of completed commits, as one query sees it. Its files, indexes and schema all describe that set,
 * whatever is committed while the query runs.
 */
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

    /** Returns the same snapshot, with the storage requests and index fallbacks of one scan added to these counters. */
    public Snapshot forScan(Counters counters) {
        // A listing that was made without the metadata table stays cached, and each scan that uses it says so.
        state.metadataFault()
                .or(() -> IndexFaults.of(table, FilesIndex.PARTITION))
                .ifPresent(fault -> counters.indexFallback(FilesIndex.PARTITION, fault));
        return with(table.countedBy(counters), state);
    }

    /** Returns the same snapshot for background work, which has counters of its own and uses only one thread. */
    public Snapshot forBackground(Counters counters) {
        return with(table.countedBy(counters).onOneThread(), state);
    }

    /**
     * Returns a snapshot that lists its files from a replica if its own region goes down. A writer's snapshot stays as
     * it is.
     *
     * @param replica gives a snapshot in another region that has at least the commits of this one
     */
    public Snapshot withStandIn(Supplier<Optional<Snapshot>> replica) {
        return strict ? this : new Snapshot(table, state, present, replica, false);
    }

    public Snapshot withCache(SharedCache cache) {
        return with(table.withCaches(cache), state);
    }

    private Snapshot with(TableAccess access, SnapshotState other) {
        return new Snapshot(access, other, present, standIn, strict);
    }

    /**
     * Returns the same snapshot without its metadata table, so that files are listed from storage. A table of another
     * format's files stays as it is, because only its metadata table can list them.
     */
    public Snapshot listedFromStorage() {
        if (listing.hasExternalFiles()) {
            return this;
        }
        return with(table, state.withoutMetadataTable());
    }

    /** Returns the table as it was with just the accepted commits, and with the schema that those left. */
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

    /** Returns the latest snapshot from which this one was {@link #restrictTo restricted}, or else this one. */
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

    /** Returns the snapshot's commits that are still on the active timeline, ordered by requested time. */
    public List<Commit> commits() {
        return state.commits();
    }

    /** Gives access to the older commits, which Hudi has moved from the active timeline to its archive. */
    public ArchiveEvidence archive() {
        return listing.archive();
    }

    /** Returns the reason why the table's metadata table is not used, if it has one that is damaged or lags behind. */
    public Optional<String> metadataFault() {
        return state.metadataFault();
    }

    /**
     * Returns the metadata table if it has this partition, which is one index such as {@code column_stats}. It may be
     * newer than the snapshot, so use it only for facts about single files, which never change.
     */
    public Optional<MetadataTable> index(String partition) {
        return state.metadata()
                .map(metadata ->
                        new MetadataTable(table, metadata, state.properties().metadataPartitions()))
                .filter(metadata -> metadata.partitions().contains(partition));
    }

    /**
     * Like {@link #index}, but empty unless the metadata table describes exactly this snapshot. The record index needs
     * that, because it knows only where each key is now.
     */
    public Optional<MetadataTable> currentIndex(String partition) {
        return index(partition).filter(_ -> state.metadata().orElseThrow().describesSnapshot());
    }

    /**
     * Runs a lookup in an index. If the index cannot be read, this records the fault and returns empty, so that the
     * caller takes a slower path. In a {@link SnapshotLoader#strict strict} snapshot it fails instead.
     */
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

    /** Returns the sorted partition paths. They may include partitions that no longer hold any rows. */
    public List<String> partitions() {
        return list(SnapshotListing::partitions);
    }

    public FileGroupSteps steps() {
        return new FileGroupSteps(this, listing);
    }

    /**
     * Streams the slices of the partitions. They are listed in batches, so that a huge table is never in memory whole.
     */
    public Stream<FileSlice> allSlices(List<String> partitions) {
        return Lists.partition(partitions, PARTITIONS_PER_BATCH).stream()
                .flatMap(batch -> slices(batch).stream())
                .flatMap(partition -> partition.slices().stream());
    }

    public PartitionSlices slices(String partition) {
        return slices(List.of(partition)).getFirst();
    }

    /**
     * Returns the slices of each partition, in the order given. The partitions that are not cached are listed together.
     */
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
