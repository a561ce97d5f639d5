/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import io.airlift.units.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which region a query takes its snapshot from.
 *
 * @param maxStaleness under bounded staleness, how old a snapshot may be; in a failover, for how long a replica may have
 *     lacked a commit that was served
 * @param failoverMaxAge how long ago a replica must be known to have been current, to stand in
 */
public record RegionPolicy(
        Kind kind,
        Duration maxStaleness,
        Optional<String> pinnedRegion,
        Failover failover,
        Optional<Duration> failoverMaxAge) {

    public enum Failover {
        OFF,
        /** To the newest snapshot that a replica holds whole, as far as its own files can tell. */
        NEWEST_WHOLE,
        /** Only to commits that this coordinator has seen on the primary, so that none can be missed unnoticed. */
        CONFIRMED
    }

    public enum Kind {
        /** The primary's. */
        LATEST,
        /** The local replica's while that is recent enough, and otherwise the primary's. */
        BOUNDED_STALENESS,
        /** One region's, with all files from there too. */
        PINNED,
        /** The same in every region: the one that the metastore declares to be replicated. */
        REPLICATED
    }

    /** The regions to ask, in turn, for the names of tables. */
    public List<Region> browsingOrder(ReplicatedWarehouse warehouse, RegionMonitor monitor) {
        Optional<Region> only = pinnedRegion.filter(_ -> kind == Kind.PINNED).flatMap(warehouse::region);
        if (only.isPresent()) {
            return List.of(only.get());
        }
        return Stream.of(
                        warehouse.regions().stream()
                                .filter(region -> (kind == Kind.BOUNDED_STALENESS || kind == Kind.REPLICATED)
                                        && monitor.local(region)),
                        Stream.of(warehouse.primary()),
                        monitor.nearestFirst(warehouse.replicas()).stream().filter(_ -> failover != Failover.OFF))
                .flatMap(regions -> regions)
                .distinct()
                .toList();
    }
}
