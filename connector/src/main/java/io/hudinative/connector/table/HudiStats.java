/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.inject.Inject;
import io.airlift.stats.TimeStat;
import io.hudinative.format.Counters;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.fact.FactStore;
import io.hudinative.format.storage.MeteredBytes;
import io.hudinative.reader.merge.SliceResolver;
import io.hudinative.region.ReplicatedTable;
import io.hudinative.region.RoutedStorage;
import io.hudinative.services.Upkeep;
import io.hudinative.split.ScanPlanner;
import org.weakref.jmx.Managed;
import org.weakref.jmx.Nested;

/** One catalog's totals on one node, for JMX and Trino's metrics endpoint. */
public final class HudiStats {
    private final Counters counters;
    private final SharedCache cache;
    private final BackgroundCheckQueue checks;
    private final TimeStat snapshotTime = new TimeStat(MILLISECONDS);
    private final TimeStat planningTime = new TimeStat(MILLISECONDS);

    @Inject
    public HudiStats(NodeServices services, BackgroundCheckQueue checks) {
        this.checks = checks;
        this.counters = services.counters();
        this.cache = services.cache();
    }

    @Managed
    @Nested
    public TimeStat getSnapshotTime() {
        return snapshotTime;
    }

    @Managed
    @Nested
    public TimeStat getPlanningTime() {
        return planningTime;
    }

    @Managed
    public long getCacheHits() {
        return cache.hits();
    }

    @Managed
    public long getCacheMisses() {
        return cache.misses();
    }

    @Managed
    public long getCacheBytes() {
        return cache.usedBytes();
    }

    @Managed
    public long getPartitionsConsidered() {
        return counters.get(ScanPlanner.PARTITIONS_CONSIDERED);
    }

    @Managed
    public long getPartitionsDropped() {
        return counters.total(ScanPlanner.PARTITIONS_DROPPED);
    }

    @Managed
    public long getSlicesConsidered() {
        return counters.get(ScanPlanner.SLICES_CONSIDERED);
    }

    @Managed
    public long getSlicesDropped() {
        return counters.total(ScanPlanner.SLICES_DROPPED);
    }

    @Managed
    public long getIndexFallbacks() {
        return counters.get(Counters.INDEX_FALLBACKS);
    }

    @Managed
    public long getLogBytesMerged() {
        return counters.get(SliceResolver.LOG_BYTES_MERGED);
    }

    @Managed
    public long getBytesRead() {
        return counters.get(MeteredBytes.BYTES_READ);
    }

    @Managed
    public long getRegionFallbacks() {
        return counters.total(RoutedStorage.FALLBACKS);
    }

    @Managed
    public long getRegionFailovers() {
        return counters.get(ReplicatedTable.FAILOVERS);
    }

    @Managed
    public long getPendingChecks() {
        return checks.pending();
    }

    @Managed
    public long getFactsRead() {
        return counters.get(FactStore.READS);
    }

    @Managed
    public long getFactsWritten() {
        return counters.get(FactStore.WRITES);
    }

    @Managed
    public long getUpkeepFailures() {
        return counters.get(Upkeep.FAILURES);
    }

    @Managed
    public long getFactFaults() {
        return counters.get(FactStore.FAULTS);
    }
}
