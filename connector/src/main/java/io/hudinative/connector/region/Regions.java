/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.Comparator.comparingInt;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.CharMatcher;
import com.google.common.base.Ticker;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.hudinative.connector.config.BeanNames;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.config.RegionConfig;
import io.hudinative.connector.settings.CentralConfiguration;
import io.hudinative.connector.settings.CentralSettings;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.region.Region;
import io.hudinative.region.RegionMonitor;
import io.hudinative.region.RegionPolicy;
import io.hudinative.region.ReplicatedTable;
import io.hudinative.region.Route;
import io.hudinative.region.ServedSnapshots;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import jakarta.annotation.PreDestroy;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.weakref.jmx.MBeanExporter;

/** The catalog's replicated warehouses, and what this node knows of their regions. */
public final class Regions {
    private final RegionConfig config;
    private final CentralConfiguration central;
    private final RegionMonitor monitor;
    private final ServedSnapshots served = new ServedSnapshots();
    private final Multiset<String> names = ConcurrentHashMultiset.create();
    private final Cache<Location, Boolean> reported =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

    @Inject
    public Regions(RegionConfig config, CentralConfiguration central, CatalogName catalog, MBeanExporter exporter) {
        this.config = config;
        this.central = central;
        // With hudi.config-file, regions can be added while the node runs, so an unknown name is no error.
        if (!central.enabled()) {
            checkNamed("hudi.region.local", config.getLocal());
            checkNamed("hudi.region.pinned", config.getPinned());
        }
        this.monitor = new RegionMonitor(
                config.getLocal(),
                config.getTimeout(),
                config.getRetryInterval(),
                Ticker.systemTicker(),
                (region, health) -> {
                    // The file may give one name to regions of several warehouses.
                    int same = names.add(region.name(), 1);
                    exporter.exportWithGeneratedName(
                            new RegionStats(health),
                            RegionStats.class,
                            BeanNames.of("Region", catalog, region.name() + (same == 0 ? "" : "-" + (same + 1))));
                });
        config.getLocations().ifPresent(warehouse -> warehouse.regions().forEach(monitor::health));
    }

    /**
     * Warns once of a table that lies below no region's location. Such a table is read without replicas, and most
     * likely a location has a typing error.
     */
    public void reportUnmatched(Location table) {
        if (config.getLocations().isEmpty() || reported.asMap().putIfAbsent(table, true) != null) {
            return;
        }
        List<String> roots = Lists.transform(
                config.getLocations().orElseThrow().regions(), region -> region.name() + "=" + region.root());
        String message =
                "Hudi table %s lies below none of hudi.region.locations %s, so it has no replica and cannot fail over. Each location must be a folder above the tables"
                        .formatted(table, roots);
        Logger.get(Regions.class).warn("%s", CharMatcher.javaIsoControl().replaceFrom(message, '?'));
    }

    private void checkNamed(String property, Optional<String> region) {
        List<String> known = config.getLocations().stream()
                .flatMap(warehouse -> warehouse.regions().stream())
                .map(Region::name)
                .toList();
        if (region.isPresent() && !known.contains(region.get())) {
            throw new TrinoException(
                    CONFIGURATION_INVALID,
                    "%s is %s, but hudi.region.locations names %s".formatted(property, region.get(), known));
        }
    }

    /**
     * Returns the route from the primary region, if the location is replicated. The warehouse with the deepest root
     * wins, and one in {@code hudi.config-file} wins over the catalog's property.
     */
    public Optional<Route> route(Location location) {
        return Stream.concat(
                        central.current().warehouses().stream().map(CentralSettings.Warehouse::replicated),
                        config.getLocations().stream())
                .flatMap(warehouse -> warehouse.pathOf(location).stream()
                        .map(path -> new Route(warehouse, path, warehouse.primary(), false)))
                .min(comparingInt(route -> route.path().length()));
    }

    public Optional<ZoneId> timelineZone() {
        return config.getTimelineZone();
    }

    public RegionMonitor monitor() {
        return monitor;
    }

    public RegionPolicy policy(ConnectorSession session) {
        return HudiSessionProperties.regionPolicy(session, config);
    }

    public ReplicatedTable table(Route route, Location location, Function<Route, TableAccess> access) {
        return new ReplicatedTable(route, location, access, monitor, served, InstantSource.system(), timelineZone());
    }

    public boolean knownDropped(Location location) {
        return served.dropped(location.toString());
    }

    @PreDestroy
    public void shutdown() {
        monitor.close();
    }
}
