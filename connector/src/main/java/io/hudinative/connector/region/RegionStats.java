/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import io.hudinative.region.RegionHealth;
import java.time.Instant;
import org.weakref.jmx.Managed;

/** One region as one node sees it, for JMX and Trino's metrics endpoint, which takes only numbers. */
public final class RegionStats {
    private final RegionHealth health;

    RegionStats(RegionHealth health) {
        this.health = health;
    }

    @Managed
    public int getAvailable() {
        return health.available() ? 1 : 0;
    }

    @Managed
    public long getErrors() {
        return health.errors();
    }

    @Managed
    public double getLatencyMillis() {
        return health.latencyMillis();
    }

    @Managed
    public long getFailovers() {
        return health.failovers();
    }

    @Managed
    public double getLagSeconds() {
        return health.lagSeconds(Instant.now());
    }
}
