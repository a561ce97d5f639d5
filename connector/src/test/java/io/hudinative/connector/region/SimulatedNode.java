/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import com.google.common.collect.Lists;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.Region;
import io.hudinative.region.RegionHealth;
import io.hudinative.region.RegionMonitor;
import io.hudinative.region.RegionPolicy;
import io.hudinative.region.ReplicatedTable;
import io.hudinative.region.ReplicatedWarehouse;
import io.hudinative.region.Route;
import io.hudinative.region.RoutedStorage;
import io.hudinative.region.ServedSnapshots;
import io.trino.filesystem.Location;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One node's view of simulated regions, below SQL, with a clock that the test moves. */
final class SimulatedNode implements AutoCloseable {
    static final Duration RETRY_INTERVAL = new Duration(10, SECONDS);
    static final RegionPolicy STRICT = policy(RegionPolicy.Kind.LATEST, "0s", false);
    static final RegionPolicy FAILOVER = policy(RegionPolicy.Kind.LATEST, "0s", true);

    private final List<SimulatedRegion> regions;
    private final Route route;
    private final RegionMonitor monitor;
    private final ServedSnapshots served = new ServedSnapshots();
    private final SharedCache cache = new SharedCache(64 << 20);
    private final Counters counters = new Counters();
    private volatile Instant now = Instant.parse("2100-01-01T00:00:00Z");

    /** The first region is the primary, and the second is the local one. */
    SimulatedNode(SimulatedRegion... regions) {
        this(new Duration(1, MINUTES), regions);
    }

    SimulatedNode(Duration timeout, SimulatedRegion... regions) {
        this.regions = List.of(regions);
        ReplicatedWarehouse warehouse = new ReplicatedWarehouse(Lists.transform(this.regions, SimulatedRegion::region));
        this.route = new Route(warehouse, SimulatedRegion.TABLE, warehouse.primary(), false);
        Ticker ticker = new Ticker() {
            @Override
            public long read() {
                return MILLISECONDS.toNanos(now.toEpochMilli());
            }
        };
        this.monitor = new RegionMonitor(
                warehouse.replicas().stream().map(Region::name).findFirst(),
                timeout,
                RETRY_INTERVAL,
                ticker,
                (_, _) -> {});
    }

    static RegionPolicy policy(RegionPolicy.Kind kind, String maxStaleness, boolean failover) {
        return new RegionPolicy(
                kind,
                Duration.valueOf(maxStaleness),
                Optional.empty(),
                failover ? RegionPolicy.Failover.NEWEST_WHOLE : RegionPolicy.Failover.OFF,
                Optional.empty());
    }

    static RegionPolicy confirmedOnly(String maxStaleness) {
        return new RegionPolicy(
                RegionPolicy.Kind.LATEST,
                Duration.valueOf(maxStaleness),
                Optional.empty(),
                RegionPolicy.Failover.CONFIRMED,
                Optional.empty());
    }

    static RegionPolicy pinnedTo(String region) {
        return new RegionPolicy(
                RegionPolicy.Kind.PINNED,
                Duration.ZERO,
                Optional.of(region),
                RegionPolicy.Failover.NEWEST_WHOLE,
                Optional.empty());
    }

    ReplicatedTable table() {
        return new ReplicatedTable(route, location(), this::access, monitor, served, () -> now, Optional.empty());
    }

    Snapshot snapshot(RegionPolicy policy) {
        return table().snapshot(policy).orElseThrow().snapshot();
    }

    List<String> rows(RegionPolicy policy) {
        return SnapshotRows.of(snapshot(policy));
    }

    /** The region that gives the snapshot. */
    String origin(RegionPolicy policy) {
        return table().snapshot(policy).orElseThrow().route().origin().name();
    }

    /** As a worker gets it for a snapshot from the primary. */
    TableStorage storage() {
        return access(route).storage();
    }

    RegionHealth health(SimulatedRegion region) {
        return monitor.health(region.region());
    }

    Counters counters() {
        return counters;
    }

    void setClock(Instant time) {
        now = time;
    }

    void advance(Duration duration) {
        now = now.plusMillis(duration.toMillis());
    }

    private Location location() {
        return route.origin().locate(route.path());
    }

    private TableAccess access(Route chosen) {
        TableStorage storage = new RoutedStorage(chosen, location(), monitor, this::direct, cache, counters);
        return new TableAccess(storage, cache, Parallel.SERIAL, counters, DataSize.of(15, DataSize.Unit.MEGABYTE));
    }

    private TableStorage direct(Location location) {
        return regions.stream()
                .filter(region -> Locations.relativize(region.region().locate(""), location)
                        .isPresent())
                .findFirst()
                .orElseThrow()
                .storage(location);
    }

    @Override
    public void close() {
        monitor.close();
    }
}
