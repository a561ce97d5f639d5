/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import io.airlift.units.MinDuration;
import io.hudinative.region.Region;
import io.hudinative.region.RegionPolicy;
import io.hudinative.region.ReplicatedWarehouse;
import io.trino.spi.type.TimeZoneKey;
import jakarta.annotation.Nullable;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.NotNull;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

public class RegionConfig {
    private Optional<ReplicatedWarehouse> locations = Optional.empty();
    private Optional<String> local = Optional.empty();
    private boolean failoverEnabled;
    private boolean failoverConfirmedOnly;
    private Optional<Duration> failoverMaxAge = Optional.empty();
    private RegionPolicy.Kind policy = RegionPolicy.Kind.LATEST;
    private Duration maxStaleness = new Duration(0, SECONDS);
    private Optional<String> pinned = Optional.empty();
    private Duration timeout = new Duration(10, SECONDS);
    private Duration retryInterval = new Duration(10, SECONDS);
    private Optional<ZoneId> timelineZone = Optional.empty();

    public Optional<ReplicatedWarehouse> getLocations() {
        return locations;
    }

    @Config("hudi.region.locations")
    @ConfigDescription("The copies of the warehouse, as name=URI pairs with commas between. The first is the primary")
    public RegionConfig setLocations(List<String> pairs) {
        List<Region> regions = pairs.stream()
                .map(pair -> {
                    int sign = pair.indexOf('=');
                    checkArgument(sign > 0, "'%s' is not of the form name=URI", pair);
                    checkArgument(
                            pair.indexOf("://") == pair.lastIndexOf("://"),
                            "'%s' holds several URIs: separate regions with commas",
                            pair);
                    return Region.parse(pair.substring(0, sign), pair.substring(sign + 1));
                })
                .toList();
        this.locations = Optional.of(regions).filter(some -> !some.isEmpty()).map(ReplicatedWarehouse::new);
        return this;
    }

    public Optional<String> getLocal() {
        return local;
    }

    @Config("hudi.region.local")
    @ConfigDescription("The region that this node runs in")
    public RegionConfig setLocal(String local) {
        this.local = regionName(local).map(Region::parseName);
        return this;
    }

    public boolean isFailoverEnabled() {
        return failoverEnabled;
    }

    @Config("hudi.region.failover-enabled")
    @ConfigDescription("While the primary is down, read the newest snapshot that a replica holds whole")
    public RegionConfig setFailoverEnabled(boolean failoverEnabled) {
        this.failoverEnabled = failoverEnabled;
        return this;
    }

    public boolean isFailoverConfirmedOnly() {
        return failoverConfirmedOnly;
    }

    @Config("hudi.region.failover-confirmed-only")
    @ConfigDescription("Fail over only to commits that this coordinator has seen on the primary")
    public RegionConfig setFailoverConfirmedOnly(boolean failoverConfirmedOnly) {
        this.failoverConfirmedOnly = failoverConfirmedOnly;
        return this;
    }

    public Optional<Duration> getFailoverMaxAge() {
        return failoverMaxAge;
    }

    @Config("hudi.region.failover-max-age")
    @ConfigDescription("Fail over only to a replica that is known to have had every commit at most this long ago")
    public RegionConfig setFailoverMaxAge(Duration failoverMaxAge) {
        this.failoverMaxAge = Optional.ofNullable(failoverMaxAge);
        return this;
    }

    public RegionPolicy.Failover failover() {
        if (!failoverEnabled) {
            return RegionPolicy.Failover.OFF;
        }
        return failoverConfirmedOnly ? RegionPolicy.Failover.CONFIRMED : RegionPolicy.Failover.NEWEST_WHOLE;
    }

    @NotNull
    public RegionPolicy.Kind getPolicy() {
        return policy;
    }

    @Config("hudi.region.policy")
    @ConfigDescription("Which region gives the snapshot")
    public RegionConfig setPolicy(RegionPolicy.Kind policy) {
        this.policy = policy;
        return this;
    }

    @NotNull
    public Duration getMaxStaleness() {
        return maxStaleness;
    }

    @Config("hudi.region.max-staleness")
    @ConfigDescription("How old a snapshot may be under bounded staleness, and how far a failover may go back")
    public RegionConfig setMaxStaleness(Duration maxStaleness) {
        this.maxStaleness = maxStaleness;
        return this;
    }

    public Optional<String> getPinned() {
        return pinned;
    }

    @Config("hudi.region.pinned")
    @ConfigDescription("The one region to read under the pinned policy")
    public RegionConfig setPinned(String pinned) {
        this.pinned = regionName(pinned).map(Region::parseName);
        return this;
    }

    @MinDuration("1ms")
    public Duration getTimeout() {
        return timeout;
    }

    @Config("hudi.region.timeout")
    @ConfigDescription("How long a small request to a region may take")
    public RegionConfig setTimeout(Duration timeout) {
        this.timeout = timeout;
        return this;
    }

    @NotNull
    public Duration getRetryInterval() {
        return retryInterval;
    }

    @Config("hudi.region.retry-interval")
    @ConfigDescription("How often a region that is down is tried again")
    public RegionConfig setRetryInterval(Duration retryInterval) {
        this.retryInterval = retryInterval;
        return this;
    }

    public Optional<ZoneId> getTimelineZone() {
        return timelineZone;
    }

    @Config("hudi.timeline-time-zone")
    @ConfigDescription(
            "The writers' time zone, for timelines that record their instants in local time. By default it is worked out from each table")
    public RegionConfig setTimelineZone(String zone) {
        this.timelineZone = Optional.ofNullable(zone)
                .map(String::strip)
                .map(id -> TimeZoneKey.getTimeZoneKey(id).getZoneId().normalized());
        return this;
    }

    @AssertTrue(message = "hudi.region.policy=PINNED needs hudi.region.pinned")
    public boolean isPinnedRegionSet() {
        return policy != RegionPolicy.Kind.PINNED || pinned.isPresent();
    }

    @AssertTrue(message = "hudi.region.policy=BOUNDED_STALENESS needs hudi.region.local and hudi.region.max-staleness")
    public boolean isStalenessBounded() {
        return policy != RegionPolicy.Kind.BOUNDED_STALENESS || (local.isPresent() && maxStaleness.toMillis() > 0);
    }

    public static Optional<String> regionName(@Nullable String text) {
        return Optional.ofNullable(text).map(Region::normalizeName).filter(name -> !name.isEmpty());
    }
}
