/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNullElse;

import com.google.inject.Inject;
import io.airlift.stats.TimeStat;
import io.airlift.units.DataSize;
import io.hudinative.adapter.Decryption;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.connector.access.AccessPolicy;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.connector.config.WriteConfig;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.connector.region.Regions;
import io.hudinative.format.Counters;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.storage.FileSystemStorage;
import io.hudinative.format.storage.LocalDisk;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.TimeTravel;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.region.Region;
import io.hudinative.region.RegionPolicy;
import io.hudinative.region.ReplicatedTable;
import io.hudinative.region.Route;
import io.hudinative.region.RoutedStorage;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/** Opens the table at a location with a session's credentials, and through its regions if it is replicated. */
public final class TableOpener {
    private final TrinoFileSystemFactory fileSystems;
    private final NodeServices services;
    private final NodeFacts facts;
    private final TimeLimit timeLimit;
    private final CredentialScopes scopes;
    private final Regions regions;
    private final HudiTracing tracing;
    private final HudiStats stats;
    private final DataSize maxFooterSize;
    private final Decryption decryption;
    private final LocalDisk disk;
    private final SqlTypes types;
    private final boolean writable;
    private final AccessPolicy accessPolicy;
    private final List<Location> bootstrapLocations;

    /** @param route says which region gave the snapshot, if the table is replicated */
    public record OpenTable(Snapshot snapshot, Optional<Route> route) {
        OpenTable cappedAt(InstantTime instant) {
            return new OpenTable(new TimeTravel(snapshot).cappedAt(instant), route);
        }
    }

    @Inject
    public TableOpener(
            TrinoFileSystemFactory fileSystems,
            NodeServices services,
            NodeFacts facts,
            CredentialScopes scopes,
            Regions regions,
            HudiTracing tracing,
            HudiStats stats,
            HudiConfig config,
            WriteConfig writes,
            ParquetReaderConfig parquet,
            Decryption decryption,
            AccessPolicy accessPolicy,
            LocalDisk disk) {
        this.accessPolicy = accessPolicy;
        this.decryption = decryption;
        this.disk = disk;
        this.types = new SqlTypes(config.isZonedTimestamps(), writes.isEnabled());
        this.writable = writes.isEnabled();
        this.maxFooterSize = ParquetCalls.maxFooterSize(parquet.toParquetReaderOptions());
        this.tracing = tracing;
        this.stats = stats;
        this.fileSystems = fileSystems;
        this.services = services;
        this.facts = facts;
        this.timeLimit = services.timeLimit(config.getStorageTimeout());
        this.scopes = scopes;
        this.regions = regions;
        this.bootstrapLocations = config.getBootstrapLocations();
    }

    public NodeServices services() {
        return services;
    }

    public NodeFacts facts() {
        return facts;
    }

    public AccessPolicy accessPolicy() {
        return accessPolicy;
    }

    /** Whether the catalog has {@code hudi.writes.enabled}. */
    public boolean writable() {
        return writable;
    }

    /** @param action such as "creating tables" */
    public void checkWritable(String action) {
        if (!writable) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "This catalog does not support %s, as it is read-only. To allow writes, set hudi.writes.enabled=true"
                            .formatted(action));
        }
    }

    /** Returns where a location lies in its primary region. */
    public Location primary(Location location) {
        return regions.route(location)
                .map(route -> route.warehouse().primary().locate(route.path()))
                .orElse(location);
    }

    public WritableStorage writableStorage(ConnectorSession session, Location location) {
        return new WritableStorage(fileSystems.create(session), location, disk, timeLimit);
    }

    public SqlTypes types() {
        return types;
    }

    public TimelineClock clock(Snapshot snapshot, Optional<Route> route) {
        boolean original = route.stream()
                .allMatch(taken -> taken.origin().equals(taken.warehouse().primary()));
        return new TimelineClock(
                snapshot.table().storage(),
                snapshot.properties(),
                Optional.of(snapshot.timeline()).filter(_ -> original),
                regions.timelineZone());
    }

    public HudiTracing tracing() {
        return tracing;
    }

    /** Whether the session's policy caps a snapshot at the instant that is declared to be in every region. */
    public boolean capsAtReplicated(ConnectorSession session) {
        return regions.policy(session).kind() == RegionPolicy.Kind.REPLICATED;
    }

    public TableAccess access(ConnectorSession session, Location location, Optional<Route> route) {
        TrinoFileSystem fileSystem = fileSystems.create(session);
        String scope = scopes.of(session.getIdentity());
        Counters counters = new Counters(services.counters());
        // Requests to regions have a time limit of their own, after which another region is tried.
        TimeLimit limit = route.isPresent() ? TimeLimit.NONE : timeLimit;
        Function<Location, TableStorage> direct =
                folder -> new FileSystemStorage(fileSystem, folder, scope, bootstrapLocations, disk, limit);
        TableStorage storage = route.isPresent()
                ? new RoutedStorage(route.get(), location, regions.monitor(), direct, services.cache(), counters)
                : direct.apply(location);
        return new TableAccess(
                storage,
                services.cache(),
                facts.shelf(storage),
                services.newParallel(FairPool.Owner.of(session, location.toString())),
                counters,
                maxFooterSize,
                decryption);
    }

    /**
     * Takes the table's latest snapshot, without any commit after {@code cap}. It is empty if no Hudi table is there.
     */
    public Optional<OpenTable> open(ConnectorSession session, Location location, Optional<InstantTime> cap) {
        try (TimeStat.BlockTimer _ = stats.getSnapshotTime().time()) {
            return tracing.trace(
                    "snapshot",
                    location.toString(),
                    () -> openUncapped(session, location, cap)
                            .map(table -> cap.map(table::cappedAt).orElse(table)));
        }
    }

    private Optional<OpenTable> openUncapped(ConnectorSession session, Location location, Optional<InstantTime> cap) {
        Optional<ReplicatedTable> replicated = replicated(session, location);
        if (replicated.isPresent()) {
            RegionPolicy policy = regions.policy(session);
            return (cap.isPresent()
                            ? replicated.get().snapshotReaching(cap.get(), policy)
                            : replicated.get().snapshot(policy))
                    .map(routed -> new OpenTable(routed.snapshot(), Optional.of(routed.route())));
        }
        Optional<Snapshot> snapshot = SnapshotLoader.latest(access(session, location, Optional.empty()));
        snapshot.ifPresent(_ -> regions.reportUnmatched(location));
        return snapshot.map(found -> new OpenTable(found, Optional.empty()));
    }

    public Optional<ReplicatedTable> replicated(ConnectorSession session, Location location) {
        return regions.route(location)
                .map(primary ->
                        regions.table(primary, location, route -> access(session, location, Optional.of(route))));
    }

    public Optional<TableDefinition> describe(ConnectorSession session, Location location) {
        return browse(session, location, (table, _) -> SnapshotLoader.describe(table));
    }

    /**
     * Reads names or schemas from the first region that the session's policy allows and that answers.
     *
     * @param reader also gets a test for dropped tables, which it must leave out, because a replica may still have them
     */
    public <T> T browse(
            ConnectorSession session, Location location, BiFunction<TableAccess, Predicate<Location>, T> reader) {
        Optional<Route> primary = regions.route(location);
        if (primary.isEmpty()) {
            return reader.apply(access(session, location, primary), _ -> false);
        }
        TrinoException outage = null;
        for (Region region : regions.policy(session).browsingOrder(primary.get().warehouse(), regions.monitor())) {
            try {
                Predicate<Location> dropped =
                        table -> !region.equals(primary.get().origin()) && regions.knownDropped(table);
                return reader.apply(access(session, location, primary.map(route -> route.onlyFrom(region))), dropped);
            } catch (TrinoException e) {
                outage = requireNonNullElse(outage, HUDI_REGION_UNAVAILABLE.orRethrow(e));
            }
        }
        throw outage;
    }
}
