/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.base.Suppliers;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.cache.ContentHasher;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes a table's latest snapshot. Every call lists the timeline, and reuses what it can of the last snapshot. */
public final class SnapshotLoader {
    private static final CacheType<String, SnapshotState> LATEST =
            new CacheType<>("snapshots", (_, state) -> state.retainedBytes());
    // An entry lasts only while it loads, so that queries which arrive together share the work.
    private static final CacheType<HashCode, SnapshotState> LOADING = new CacheType<>("snapshotLoads", (_, _) -> 0);
    private static final CacheType<HashCode, TableDefinition> DEFINITIONS = new CacheType<>(
            "tableDefinitions",
            (_, definition) -> 2000 + 500L * definition.schema().fields().size());
    private static final int MAX_ATTEMPTS = 20;

    private final TableAccess table;
    private final TableProperties properties;
    private final String scope;

    private SnapshotLoader(TableAccess table, TableProperties properties) {
        properties.checkSupported(table.location());
        this.table = table;
        this.properties = properties;
        this.scope = table.storage().cacheScope();
    }

    /**
     * Takes the latest snapshot, or returns empty if there is no table. The properties and the timeline are requested
     * at the same time, so that a distant region costs one round trip.
     */
    public static Optional<Snapshot> latest(TableAccess table) {
        List<String> expectedFolders = table.cache(LATEST)
                .getIfPresent(table.storage().cacheScope())
                .map(state -> List.of(state.properties().timelineFolder()))
                .orElse(List.of(MovedTimeline.NEW_FOLDER, MovedTimeline.OLD_FOLDER));
        AtomicReference<Optional<TableProperties>> properties = new AtomicReference<>();
        Map<String, Timeline> listed = new ConcurrentHashMap<>();
        List<Runnable> requests = new ArrayList<>();
        requests.add(() -> properties.set(TableProperties.read(table.storage())));
        expectedFolders.forEach(folder ->
                requests.add(() -> listed.put(folder, Timeline.list(table.storage(), folder))));
        table.parallel().forEach(requests, Runnable::run);
        return properties.get().map(found -> new SnapshotLoader(table, found).latest(listed));
    }

    public static Optional<TableDefinition> describe(TableAccess table) {
        return TableProperties.read(table.storage())
                .map(properties -> new SnapshotLoader(table, properties).describe());
    }

    /**
     * Takes the latest snapshot for a writer, or returns empty if there is no table. A reader may work around a fault,
     * but a writer would build on it and make it permanent. So this snapshot is loaded anew from the given storage,
     * shares no listing with readers, and never turns to a replica. It fails, here or at the first use of an index, if
     * the metadata table is damaged or lacks a commit.
     */
    public static Optional<Snapshot> strict(TableAccess table) {
        return TableProperties.read(table.storage()).map(properties -> new SnapshotLoader(table, properties).strict());
    }

    private Snapshot strict() {
        SnapshotState state = load(listTimeline(Map.of(), Optional.empty()), Optional.empty(), "strict");
        Optional<String> fault = state.timeline().instants().stream()
                .filter(instant -> !instant.file().folder().equals(properties.timelineFolder()))
                .findFirst()
                .map(instant -> "an unfinished upgrade or downgrade has left "
                        + instant.file().path())
                .or(state::metadataFault);
        if (fault.isPresent()) {
            throw new TrinoException(
                    HUDI_INVALID_METADATA,
                    "Cannot write to Hudi table %s: %s".formatted(table.location(), fault.get()));
        }
        return new Snapshot(table, state, state, Optional::empty, true);
    }

    /** @param listed the timelines that have been listed already, by folder */
    private Snapshot latest(Map<String, Timeline> listed) {
        Optional<SnapshotState> previous = table.cache(LATEST)
                .getIfPresent(scope)
                .filter(state -> state.properties().equals(propertiesAt(state.timeline())));
        Timeline timeline = listTimeline(listed, previous.map(SnapshotState::timeline));
        boolean retryIndexes = IndexFaults.retryIsDue(table);
        if (retryIndexes) {
            previous.flatMap(state -> new Snapshot(table, state).index(FilesIndex.PARTITION))
                    .ifPresent(MetadataTable::forgetListings);
        }
        if (previous.isEmpty() || !previous.get().timeline().completed().equals(timeline.completed()) || retryIndexes) {
            return new Snapshot(table, loadOnce(timeline, previous));
        }
        if (previous.get().timeline().instants().equals(timeline.instants())) {
            return new Snapshot(table, previous.get());
        }
        SnapshotState state = previous.get().withPendingOf(timeline);
        table.cache(LATEST).put(scope, state);
        return new Snapshot(table, state);
    }

    /** Finds the latest schema without loading every commit and the metadata table, as a snapshot would. */
    private TableDefinition describe() {
        Timeline timeline = listTimeline(Map.of(), Optional.empty());
        HashCode version = SnapshotState.hash(table, properties, timeline).hash();
        return table.cache(DEFINITIONS).get(version, () -> define(timeline));
    }

    private TableDefinition define(Timeline timeline) {
        return new SchemaResolver(table, propertiesAt(timeline), timeline).define();
    }

    private TableProperties propertiesAt(Timeline timeline) {
        return new StagedProperties(table, properties).inEffect(timeline);
    }

    /**
     * Lists the timeline. An upgrade may be {@link MovedTimeline moving it}, so the folder of the other table versions
     * is listed too, unless every instant of the earlier listing is still in its place.
     */
    private Timeline listTimeline(Map<String, Timeline> listed, Optional<Timeline> earlier) {
        Function<String, Timeline> list =
                folder -> requireNonNullElseGet(listed.get(folder), () -> Timeline.list(table.storage(), folder));
        Timeline named = list.apply(properties.timelineFolder());
        boolean inPlace = earlier.map(Timeline::completed)
                .filter(before -> before.equals(named.completed())
                        || Set.copyOf(named.completed()).containsAll(before))
                .isPresent();
        MovedTimeline moved = new MovedTimeline(table, properties);
        Timeline whole = inPlace ? named : moved.join(named, list.apply(moved.otherFolder()));
        // A rollback of several commits takes effect at once, although it deletes them one by one.
        return Rollbacks.trinosRestore(table, whole)
                .map(restore -> whole.withPending(Rollbacks.targets(table, restore)))
                .orElse(whole);
    }

    private SnapshotState loadOnce(Timeline timeline, Optional<SnapshotState> previous) {
        HashCode version = SnapshotState.hash(table, properties, timeline).hash();
        SnapshotState loaded = table.cache(LOADING).get(version, () -> {
            SnapshotState state = load(timeline, previous, "read");
            IndexFaults.forget(table);
            state.metadataFault().ifPresent(fault -> IndexFaults.record(table, FilesIndex.PARTITION, fault));
            table.cache(LATEST).put(scope, state);
            return state;
        });
        table.cache(LOADING).invalidate(version);
        return loaded;
    }

    /**
     * Loads a consistent state. A listing is not atomic: archival can delete instants in the middle of it, and the
     * metadata table can move on meanwhile. So everything is read between two listings of the timeline, and counts only
     * if both show the same completed instants.
     *
     * @param purpose loads for different purposes share no cached listings
     */
    private SnapshotState load(Timeline first, Optional<SnapshotState> previous, String purpose) {
        Timeline timeline = first;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Unconfirmed read = null;
            TrinoException missing = null;
            try {
                read = read(timeline);
            } catch (TrinoException e) {
                missing = StorageErrors.fileFault(e);
            }
            Timeline again = listTimeline(Map.of(), Optional.of(timeline));
            if (again.completed().equals(timeline.completed())) {
                // While replicate fills a replica's timeline instant by instant, hoodie.properties names a whole copy
                // elsewhere.
                Optional<SnapshotLoader> moved = attempt == 0
                        ? Optional.empty()
                        : TableProperties.read(table.storage())
                                .filter(now -> !now.timelineFolder().equals(properties.timelineFolder()))
                                .map(now -> new SnapshotLoader(table, now));
                if (moved.isPresent()) {
                    return moved.get()
                            .load(moved.get().listTimeline(Map.of(), Optional.empty()), Optional.empty(), purpose);
                }
                if (missing != null) {
                    throw missing;
                }
                return confirm(read, again, previous, purpose);
            }
            timeline = again;
        }
        throw new TrinoException(
                HUDI_FILESYSTEM_ERROR,
                "The timeline of Hudi table %s changed during each of %s attempts to read it. Run the query again"
                        .formatted(table.location(), MAX_ATTEMPTS));
    }

    private record Unconfirmed(List<Commit> commits, TableDefinition definition, Metadata metadata) {}

    /** @param fault why the table's metadata table cannot be used */
    private record Metadata(Optional<MetadataTimeline> timeline, Optional<String> fault) {}

    private Unconfirmed read(Timeline timeline) {
        Supplier<List<Commit>> commits = Suppliers.memoize(() -> Commit.loadAll(table, timeline.writes()));
        Supplier<TableDefinition> definition = Suppliers.memoize(() -> define(timeline));
        Supplier<Metadata> metadata = Suppliers.memoize(() -> readMetadata(timeline));
        table.parallel().prefetch(List.of(commits, definition, metadata));
        LostCommits lost = new LostCommits(table, timeline);
        lost.checkTimelineExists(properties);
        lost.checkTimeline(properties, commits.get());
        return new Unconfirmed(commits.get(), definition.get(), metadata.get());
    }

    private Metadata readMetadata(Timeline timeline) {
        if (!properties.metadataPartitions().contains(FilesIndex.PARTITION)) {
            return new Metadata(Optional.empty(), Optional.empty());
        }
        try {
            MetadataTimeline metadata = MetadataTimeline.load(table, properties);
            Optional<String> lag = metadata.firstUnknownCommit(timeline)
                    .map(instant -> "the metadata table of %s lacks commit %s".formatted(table.location(), instant));
            return new Metadata(Optional.of(metadata).filter(_ -> lag.isEmpty()), lag);
        } catch (TrinoException e) {
            StorageErrors.fileFault(e);
            return new Metadata(Optional.empty(), Optional.of(e.getMessage()));
        }
    }

    private SnapshotState confirm(
            Unconfirmed read, Timeline timeline, Optional<SnapshotState> previous, String purpose) {
        ContentHasher origin = SnapshotState.hash(table, properties, timeline).add(purpose);
        timeline.instants().forEach(instant -> origin.add(instant.file()));
        PartitionVersions versions = previous.isEmpty()
                ? PartitionVersions.of(origin.hash())
                : previous.get().versions().advance(previous.get().timeline(), timeline, read.commits());
        return new SnapshotState(
                propertiesAt(timeline),
                timeline,
                read.commits(),
                read.definition(),
                read.metadata().timeline().map(metadata -> metadata.alignWith(timeline)),
                read.metadata().fault(),
                versions,
                Optional.empty(),
                List.of());
    }
}
