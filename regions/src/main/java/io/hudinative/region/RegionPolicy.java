/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import io.airlift.units.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Says which region a query takes its snapshot from, and what may happen when the primary is down.
 *
 * @param maxStaleness under bounded staleness, how old a snapshot may be. In a failover, it is how long a replica may
 *     have lacked a commit that this coordinator has already served
 * @param failoverMaxAge a failover uses only a replica that is known to have been current at most this long ago
 */
public record RegionPolicy(
        Kind kind,
        Duration maxStaleness,
        Optional<String> pinnedRegion,
        Failover failover,
        Optional<Duration> failoverMaxAge) {

    public enum Failover {
        OFF,
        /** Fail over to the newest snapshot that a replica holds completely, as far as its own files can tell. */
        NEWEST_WHOLE,
        /** Fail over only to commits that this coordinator has seen on the primary, so that no gap can go unnoticed. */
        CONFIRMED
    }

    public enum Kind {
        /** Read the primary's snapshot. */
        LATEST,
        /** Read the local replica's snapshot if it is recent enough, and otherwise the primary's. */
        BOUNDED_STALENESS,
        /** Read the snapshot and all files from one named region. */
        PINNED,
        /**
         * Read up to the commit that the metastore declares to be replicated, so that all regions give the same rows.
         */
        REPLICATED
    }

    /** Returns the regions to try, in order, when listing schemas and tables. */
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
