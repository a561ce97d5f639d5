/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.Timeline;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** What this coordinator has shown of each table, so that a failover never takes it back unasked. */
public final class ServedSnapshots {
    private static final int MAX_DROPPED = 100_000;

    private final Map<String, Served> served = new ConcurrentHashMap<>();
    // Bounded, since every mistyped name lands here too.
    private final Cache<String, Boolean> dropped = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_DROPPED)
            .<String, Boolean>weigher((_, wasServed) -> wasServed ? 0 : 1)
            .build();
    private final Map<String, Failover> failovers = new ConcurrentHashMap<>();

    /**
     * @param ofPrimary the last that the primary showed
     * @param currentAt when that was, or the epoch if it never showed one
     */
    record Served(Timeline timeline, Optional<Timeline> ofPrimary, Instant currentAt, Instant recordedAt) {}

    private record Failover(Region region, InstantTime newest) {}

    /** Returns whether that is news. */
    boolean recordFailover(String table, Region region, InstantTime newest) {
        Failover failover = new Failover(region, newest);
        return !failover.equals(failovers.put(table, failover));
    }

    boolean failedOverTo(String table, Region region) {
        Failover failover = failovers.get(table);
        return failover != null && failover.region().equals(region);
    }

    Optional<Served> of(String table) {
        return Optional.ofNullable(served.get(table));
    }

    public boolean dropped(String table) {
        return dropped.getIfPresent(table) != null;
    }

    void recordDropped(String table) {
        dropped.asMap().merge(table, served.remove(table) != null, Boolean::logicalOr);
    }

    /** The primary's word replaces anything, as a restore takes a table back, unless a query running beside saw more. */
    void recordPrimary(String table, Timeline timeline, Instant askedAt, Instant now) {
        dropped.invalidate(table);
        failovers.remove(table);
        served.merge(
                table,
                new Served(timeline, Optional.of(timeline), askedAt, now),
                (old, fresh) -> !old.recordedAt().isBefore(askedAt) && !timeline.covers(old.timeline()) ? old : fresh);
    }

    void recordReplica(String table, Timeline timeline, Instant now) {
        served.merge(
                table,
                new Served(timeline, Optional.empty(), Instant.EPOCH, now),
                (old, fresh) -> timeline.covers(old.timeline())
                        ? new Served(timeline, old.ofPrimary(), old.currentAt(), now)
                        : old);
    }
}
