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

/**
 * Remembers the newest snapshot of each table that this coordinator has served, and which tables the primary no longer
 * has. A failover uses this to avoid going back in time or reviving a dropped table.
 */
public final class ServedSnapshots {
    private static final int MAX_DROPPED = 100_000;

    private final Map<String, Served> served = new ConcurrentHashMap<>();
    // Every mistyped table name lands here too, so the size is bounded. The value says whether the table was ever
    // served. Such entries weigh nothing, so they are never evicted.
    private final Cache<String, Boolean> dropped = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_DROPPED)
            .<String, Boolean>weigher((_, wasServed) -> wasServed ? 0 : 1)
            .build();
    private final Map<String, Failover> failovers = new ConcurrentHashMap<>();

    /**
     * @param timeline the newest timeline that was served from any region
     * @param ofPrimary the last timeline that the primary showed
     * @param currentAt when the primary was asked for that timeline, or the epoch if it never showed one
     */
    record Served(Timeline timeline, Optional<Timeline> ofPrimary, Instant currentAt, Instant recordedAt) {}

    private record Failover(Region region, InstantTime newest) {}

    /** Records a failover, and returns whether it differs from the last one and so deserves a warning in the log. */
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

    /**
     * Records the primary's timeline. It replaces even a newer one, because a restore takes a table back. The exception
     * is a newer timeline that a concurrent query recorded after this one was asked for.
     */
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
