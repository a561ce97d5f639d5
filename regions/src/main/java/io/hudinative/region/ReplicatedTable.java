/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static io.airlift.units.Duration.succinctDuration;
import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.airlift.log.Logger;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.TimeTravel;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.snapshot.SnapshotState;
import io.hudinative.metadata.timeline.ReplicaRecord;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineClock;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Chooses the region from which a query takes its snapshot of a replicated table, and handles failover. */
public final class ReplicatedTable {
    public static final String FAILOVERS = "regionFailovers";

    private static final Logger log = Logger.get(ReplicatedTable.class);

    private final Route route;
    private final Function<Route, TableAccess> access;
    private final RegionMonitor monitor;
    private final ServedSnapshots history;
    private final InstantSource clock;
    private final Optional<ZoneId> timelineZone;
    private final String name;

    public record Routed(Snapshot snapshot, Route route) {}

    private record Inspected(Region region, Replica replica, Optional<ReplicaRecord> record) {
        boolean whole() {
            return replica.whole().isPresent();
        }

        Timeline timeline() {
            return replica.whole().orElseThrow().timeline();
        }

        InstantTime newestCompletion() {
            return timeline().newestCompletion();
        }

        String progress() {
            return region.name() + " " + replica.progress();
        }
    }

    /** @param route the route whose origin is the primary */
    public ReplicatedTable(
            Route route,
            Location location,
            Function<Route, TableAccess> access,
            RegionMonitor monitor,
            ServedSnapshots history,
            InstantSource clock,
            Optional<ZoneId> timelineZone) {
        this.timelineZone = timelineZone;
        this.route = route;
        this.access = access;
        this.monitor = monitor;
        this.history = history;
        this.clock = clock;
        this.name = location.toString();
    }

    /** Returns the snapshot that the policy selects, or empty if the table does not exist. */
    public Optional<Routed> snapshot(RegionPolicy policy) {
        return switch (policy.kind()) {
            case LATEST, REPLICATED -> latest(policy);
            case BOUNDED_STALENESS -> recentLocal(policy).or(() -> latest(policy));
            case PINNED -> pinned(policy);
        };
    }

    /** Returns a snapshot that has reached the instant. If the local replica has, the primary gets no request. */
    public Optional<Routed> snapshotReaching(InstantTime instant, RegionPolicy policy) {
        return fromLocal(local -> TimeTravel.reaches(local.timeline(), instant)).or(() -> latest(policy));
    }

    private Optional<Routed> fromLocal(Predicate<Inspected> acceptable) {
        return route.warehouse().replicas().stream()
                .filter(region -> monitor.local(region) && !history.dropped(name))
                .map(this::inspect)
                .filter(local -> local.whole() && acceptable.test(local))
                .findFirst()
                .map(local -> serve(local, route.from(local.region())));
    }

    private Optional<Routed> latest(RegionPolicy policy) {
        try {
            return fromPrimaryWithRetry()
                    .map(found -> policy.failover() == RegionPolicy.Failover.OFF
                            ? found
                            : new Routed(
                                    found.snapshot()
                                            .withStandIn(Suppliers.memoize(() ->
                                                    standIn(found.snapshot().timeline()))),
                                    found.route()));
        } catch (TrinoException outage) {
            HUDI_REGION_UNAVAILABLE.orRethrow(outage);
            if (policy.failover() == RegionPolicy.Failover.OFF) {
                throw new TrinoException(
                        HUDI_REGION_UNAVAILABLE,
                        "%s. It is the primary of Hudi table %s. To read from a replica meanwhile, set hudi.region.failover-enabled"
                                .formatted(outage.getMessage(), name),
                        outage);
            }
            return history.dropped(name) ? Optional.empty() : Optional.of(failOver(policy, outage));
        }
    }

    /** Asks the primary a second time if it is not down, as one failed request is no reason to serve older rows. */
    private Optional<Routed> fromPrimaryWithRetry() {
        try {
            return fromPrimary(route);
        } catch (TrinoException e) {
            if (!HUDI_REGION_UNAVAILABLE.matches(e)
                    || !monitor.health(route.origin()).available()) {
                throw e;
            }
            return fromPrimary(route);
        }
    }

    private Optional<Routed> fromPrimary(Route primary) {
        Instant askedAt = clock.instant();
        Optional<Snapshot> snapshot = SnapshotLoader.latest(access.apply(primary));
        snapshot.ifPresentOrElse(
                found -> history.recordPrimary(name, found.timeline(), askedAt, clock.instant()),
                () -> history.recordDropped(name));
        return snapshot.map(found -> new Routed(found, primary));
    }

    /** Finds a replica with the same commits, for a query that loses the primary after taking its snapshot. */
    private Optional<Snapshot> standIn(Timeline wanted) {
        return monitor.nearestFirst(route.warehouse().replicas()).stream()
                .map(region -> inspect(region, Optional.of(wanted), false))
                .filter(replica -> replica.whole() && replica.timeline().covers(wanted))
                .findFirst()
                .map(replica -> serveAsFailover(
                                replica,
                                "Region %s went down during a query"
                                        .formatted(route.origin().name()))
                        .snapshot());
    }

    private Routed serveAsFailover(Inspected replica, String outage) {
        Routed routed = serve(replica, route.from(replica.region()));
        routed.snapshot().table().counters().add(FAILOVERS, 1);
        monitor.health(replica.region()).countFailover();
        if (history.recordFailover(name, replica.region(), replica.newestCompletion())) {
            String message = "%s. Hudi table %s has failed over: %s. Its lag is %s"
                    .formatted(
                            outage,
                            name,
                            replica.progress(),
                            lag(replica, Optional.empty())
                                    .map(lag -> succinctDuration((double) lag.toMillis(), MILLISECONDS)
                                            .toString())
                                    .orElse("unknown"));
            log.warn("%s", CharMatcher.javaIsoControl().replaceFrom(message, '?'));
        }
        return routed;
    }

    private Routed failOver(RegionPolicy policy, TrinoException outage) {
        boolean confirmedOnly = policy.failover() == RegionPolicy.Failover.CONFIRMED;
        Optional<Timeline> known =
                confirmedOnly ? history.of(name).flatMap(ServedSnapshots.Served::ofPrimary) : served();

        List<Region> nearestFirst = monitor.nearestFirst(route.warehouse().replicas());
        List<Inspected> replicas =
                access.apply(route).parallel().map(nearestFirst, region -> inspect(region, known, confirmedOnly));
        if (confirmedOnly
                && known.isEmpty()
                && replicas.stream().allMatch(replica -> replica.record().isEmpty())) {
            throw new TrinoException(
                    HUDI_REGION_UNAVAILABLE,
                    "%s. This coordinator has not seen Hudi table %s there, and hudi.region.failover-confirmed-only allows no other commits"
                            .formatted(outage.getMessage(), name),
                    outage);
        }
        Optional<Timeline> served = served();
        // The replicas are sorted nearest first, and max keeps the first of equals, so the nearest of the newest wins.
        List<Inspected> usable = replicas.stream()
                .filter(replica -> replica.whole() && (served.isEmpty() || mayReplace(replica, served.get(), policy)))
                .toList();
        Optional<Inspected> best = usable.stream()
                .filter(replica ->
                        policy.failoverMaxAge().stream().allMatch(age -> currentWithin(replica, age.toMillis())))
                .max(comparing(Inspected::newestCompletion));
        if (best.isPresent()) {
            return serveAsFailover(best.get(), outage.getMessage());
        }
        String progress = replicas.isEmpty()
                ? "it has none"
                : replicas.stream().map(Inspected::progress).collect(joining("; "));
        String advice =
                " This coordinator has served instant %s; the session property max_staleness allows an older snapshot";
        String hint = usable.isEmpty()
                ? served.flatMap(Timeline::newest).map(advice::formatted).orElse("")
                : " None is known to have had every commit within hudi.region.failover-max-age, which is "
                        + policy.failoverMaxAge().orElseThrow();
        throw new TrinoException(
                HUDI_REGION_UNAVAILABLE,
                "%s. No replica of Hudi table %s can stand in: %s.%s"
                        .formatted(outage.getMessage(), name, progress, hint),
                outage);
    }

    private boolean mayReplace(Inspected replica, Timeline served, RegionPolicy policy) {
        long allowed = policy.maxStaleness().toMillis();
        Staleness staleness = staleness(replica, Optional.empty());
        return staleness.caughtUpWith(served)
                || (allowed > 0
                        && staleness.behindSince(Optional.of(served)).stream()
                                .anyMatch(time -> staleness.since(time).toMillis() <= allowed));
    }

    /**
     * Returns whether the replica was current at most this long ago. It was current until the first commit that it
     * lacks. If no such commit is known, the last time at which it provably was current counts.
     */
    private boolean currentWithin(Inspected replica, long millis) {
        Staleness staleness = staleness(replica, Optional.empty());
        return staleness.behindSince(served()).or(() -> staleness.lastKnownCurrent(history.of(name))).stream()
                .anyMatch(time -> staleness.since(time).toMillis() <= millis);
    }

    private Optional<Routed> recentLocal(RegionPolicy policy) {
        long allowed = policy.maxStaleness().toMillis();
        Instant oldest = clock.instant().minusMillis(allowed);
        return allowed == 0
                ? Optional.empty()
                : fromLocal(local -> staleness(local, Optional.empty()).lastKnownCurrent(history.of(name)).stream()
                        .anyMatch(oldest::isBefore));
    }

    private Optional<Routed> pinned(RegionPolicy policy) {
        List<String> names = Lists.transform(route.warehouse().regions(), Region::name);
        Region region = policy.pinnedRegion()
                .flatMap(route.warehouse()::region)
                .orElseThrow(() -> new TrinoException(
                        INVALID_SESSION_PROPERTY,
                        "The region policy is PINNED, so pinned_region must name one of %s for Hudi table %s, but it is %s"
                                .formatted(names, name, policy.pinnedRegion().orElse("not set"))));
        if (region.equals(route.origin())) {
            return fromPrimary(route.onlyFrom(region));
        }
        Inspected inspected = inspect(region);
        Route only = route.onlyFrom(region);
        boolean whole = inspected.whole();
        if (history.dropped(name) || (!whole && !access.apply(only).storage().exists())) {
            return Optional.empty();
        }
        if (!whole) {
            throw new TrinoException(
                    HUDI_REGION_UNAVAILABLE,
                    "The pinned region %s of Hudi table %s".formatted(inspected.progress(), name));
        }
        return Optional.of(serve(inspected, only));
    }

    private Routed serve(Inspected inspected, Route chosen) {
        SnapshotState state = inspected.replica().whole().orElseThrow();
        history.recordReplica(name, state.timeline(), clock.instant());

        return new Routed(new Snapshot(access.apply(chosen), state), chosen);
    }

    private Inspected inspect(Region region) {
        return inspect(region, served(), false);
    }

    private Inspected inspect(Region region, Optional<Timeline> known, boolean knownOnly) {
        try {
            TableAccess copy = access.apply(route.onlyFrom(region));
            Optional<ReplicaRecord> record = ReplicaRecord.read(copy);
            // The record is what the primary once showed, just as this coordinator's own memory is. The later of the
            // two counts.
            Optional<Timeline> shown = Stream.concat(known.stream(), record.map(ReplicaRecord::toTimeline).stream())
                    .max(comparing(Timeline::newestCompletion));
            return new Inspected(
                    region,
                    knownOnly && shown.isEmpty()
                            ? Replica.holdingNothing("none of its commits is confirmed")
                            : ReplicaInspector.inspect(copy, region, shown, knownOnly),
                    record);
        } catch (TrinoException e) {
            // No fault of one replica fails the query, because another replica may be usable.
            boolean unreachable = HUDI_REGION_UNAVAILABLE.matches(e) || HUDI_FILESYSTEM_ERROR.matches(e);
            return new Inspected(
                    region,
                    unreachable ? Replica.unreachable(e.getMessage()) : Replica.holdingNothing(e.getMessage()),
                    Optional.empty());
        }
    }

    /**
     * @param primary the primary's current timeline, which helps to tell the writers' time zone. Without it, the last
     *     timeline that the primary showed is used
     */
    private Staleness staleness(Inspected inspected, Optional<Timeline> primary) {
        TimelineClock timelineClock = new TimelineClock(
                access.apply(route.onlyFrom(inspected.region())).storage(),
                inspected.replica().whole().orElseThrow().properties(),
                primary.or(() -> history.of(name).flatMap(ServedSnapshots.Served::ofPrimary)),
                timelineZone);
        return new Staleness(inspected.timeline(), inspected.record(), timelineClock, clock.instant());
    }

    private Optional<Timeline> served() {
        return history.of(name).map(ServedSnapshots.Served::timeline);
    }

    /**
     * Returns how long ago the replica first lacked a commit, and records that in the region's metrics. Only the
     * primary's current timeline can show that the lag is zero.
     */
    private Optional<Duration> lag(Inspected inspected, Optional<Timeline> primary) {
        Optional<Staleness> staleness = inspected.replica().whole().map(_ -> staleness(inspected, primary));
        Optional<Instant> since = staleness.flatMap(age -> age.behindSince(primary.or(this::served)));
        boolean current = primary.isPresent()
                && staleness.filter(age -> age.caughtUpWith(primary.get())).isPresent();
        monitor.health(inspected.region()).recordLag(name, current, since);
        return current
                ? Optional.of(Duration.ZERO)
                : since.map(time -> staleness.orElseThrow().since(time));
    }

    /** Returns whether the table exists, according to the primary or, if that is down, to the replicas that answer. */
    public boolean exists() {
        TrinoException outage = null;
        for (Region region : route.warehouse().regions()) {
            try {
                TableStorage copy = access.apply(route.onlyFrom(region)).storage();
                // A replica may receive hoodie.properties last, so there the table's folder is enough.
                boolean found = outage == null ? TableProperties.read(copy).isPresent() : copy.exists();
                if (found || outage == null) {
                    return found && (outage == null || !history.dropped(name));
                }
            } catch (TrinoException e) {
                outage = requireNonNullElse(outage, HUDI_REGION_UNAVAILABLE.orRethrow(e));
            }
        }
        throw outage;
    }

    /** Reports on every region, the primary first. Snapshots seen here do not count as served to a query. */
    public List<ReplicaReport> report() {
        Optional<Snapshot> primary = Optional.empty();
        Optional<String> outage = Optional.empty();
        try {
            primary = SnapshotLoader.latest(access.apply(route));
        } catch (TrinoException e) {
            outage = Optional.of(HUDI_REGION_UNAVAILABLE.orRethrow(e).getMessage());
        }
        List<ReplicaReport> reports = new ArrayList<>();
        Region first = route.origin();
        reports.add(new ReplicaReport(
                first,
                first.locate(route.path()),
                true,
                outage.isEmpty(),
                primary.flatMap(snapshot -> snapshot.timeline().newest()),
                primary.map(_ -> Duration.ZERO),
                primary.map(_ -> 0L),
                monitor.health(first),
                outage));
        for (Region region : route.warehouse().replicas()) {
            reports.add(report(region, primary));
        }
        return reports;
    }

    private ReplicaReport report(Region region, Optional<Snapshot> primary) {
        Inspected inspected = inspect(region);
        Replica replica = inspected.replica();
        Optional<String> standingIn = Optional.of("it stands in for the primary")
                .filter(_ -> primary.isEmpty() && history.failedOverTo(name, region));
        List<StoredFile> missing = replica.missingFiles();
        if (replica.reachable() && primary.isPresent()) {
            List<StoredFile> files =
                    access.apply(route.onlyFrom(region)).storage().list("");
            missing = ReplicaInspector.missingFiles(primary.get(), StoredFile.lengths(files));
        }
        return new ReplicaReport(
                region,
                region.locate(route.path()),
                false,
                replica.reachable(),
                replica.whole().flatMap(state -> state.timeline().newest()),
                lag(inspected, primary.map(Snapshot::timeline)),
                replica.reachable() ? Optional.of((long) missing.size()) : Optional.empty(),
                monitor.health(region),
                Stream.concat(standingIn.stream(), replica.obstacle().stream())
                        .reduce((first, second) -> first + "; " + second));
    }
}
