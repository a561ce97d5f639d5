/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;

import io.airlift.slice.Slice;
import io.hudinative.format.Counters;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.timeline.ReplicaRecord;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The storage of a replicated table. Whatever can change, such as listings and the timeline, comes from the origin, the
 * region that supplies the snapshot. A committed base or log file never changes, so it comes from the nearest region
 * that has it at its full length.
 */
public final class RoutedStorage implements TableStorage {
    public static final String BYTES = "regionBytes.";
    public static final String FALLBACKS = "regionFallbacks.";

    // Some stores keep modification times in whole seconds.
    private static final long CLOCK_SLACK_MILLIS = 1000;

    private static final CacheType<WholeKey, Boolean> WHOLE_COPIES =
            new CacheType<>("wholeCopies", (key, _) -> 200 + key.file().retainedBytes());

    private final Route route;
    private final TableStorage catalogStorage;
    private final RegionMonitor monitor;
    private final Function<Location, TableStorage> storages;
    private final SharedCache cache;
    private final Counters counters;
    private final Map<Region, RegionStorage> regions = new ConcurrentHashMap<>();

    private record WholeKey(FileIdentity file, Region region) {}

    /** @param location the table's location according to the catalog, which may lie in any of the regions */
    public RoutedStorage(
            Route route,
            Location location,
            RegionMonitor monitor,
            Function<Location, TableStorage> storages,
            SharedCache cache,
            Counters counters) {
        this.route = route;
        this.catalogStorage = storages.apply(location);
        this.monitor = monitor;
        this.storages = storages;
        this.cache = cache;
        this.counters = counters;
    }

    @Override
    public TableStorage countedBy(Counters other) {
        return new RoutedStorage(route, location(), monitor, storages, cache, other);
    }

    @Override
    public Location location() {
        return catalogStorage.location();
    }

    /** Returns the same scope for every region, so that the caches are still warm after a failover. */
    @Override
    public String cacheScope() {
        return catalogStorage.cacheScope();
    }

    @Override
    public boolean exists() {
        return origin().send(TableStorage::exists, found -> !found);
    }

    @Override
    public List<StoredFile> list(String folder, Runnable progress) {
        return origin().list(folder, progress);
    }

    @Override
    public List<StoredFile> listInstants(String folder) {
        return origin().send(table -> table.listInstants(folder), List::isEmpty);
    }

    @Override
    public List<String> listFolderNames(String folder) {
        return origin().send(table -> table.listFolderNames(folder), List::isEmpty);
    }

    @Override
    public Optional<Slice> readCurrent(String path) {
        // Most replicas have no record, so its absence is no sign that the region is gone.
        return origin().send(
                        table -> table.readCurrent(path), found -> found.isEmpty() && !path.equals(ReplicaRecord.PATH));
    }

    /**
     * Asks the origin. If that is down, another region may answer for a data file, so that a running query finishes.
     */
    @Override
    public Optional<StoredFile> stat(String path) {
        try {
            return origin().stat(path);
        } catch (TrinoException outage) {
            if (!HUDI_REGION_UNAVAILABLE.matches(outage)
                    || FileName.parse(new StoredFile(path, 0, 0).name()).isEmpty()) {
                throw outage;
            }
            return sources().stream()
                    .filter(region -> !region.equals(route.origin()))
                    .map(region -> statQuietly(region, path))
                    .filter(Optional::isPresent)
                    .findFirst()
                    .orElseThrow(() -> outage);
        }
    }

    private Optional<StoredFile> statQuietly(Region region, String path) {
        try {
            return storage(region).stat(path);
        } catch (TrinoException e) {
            countFallback(region, e);
            return Optional.empty();
        }
    }

    @Override
    public TableStorage bootstrapSource(String location) {
        return origin().unguarded().bootstrapSource(location);
    }

    @Override
    public FileBytes open(StoredFile file) {
        // Only the names of data files are never reused. A replica's copy of any other file could be outdated.
        return new RoutedBytes(file, dataFileName(file).isPresent() ? sources() : List.of(route.origin()));
    }

    private static Optional<FileName> dataFileName(StoredFile file) {
        String name = file.name();
        return FileName.parse(name.endsWith(".cdc") ? name.substring(0, name.lastIndexOf('.')) : name);
    }

    private List<Region> sources() {
        if (route.pinned()) {
            return List.of(route.origin());
        }
        List<Region> sources =
                new ArrayList<>(monitor.nearestFirst(route.warehouse().regions()));
        // Each request to a primary that is down waits to see whether it is back, so the replicas are asked first.
        Region primary = route.warehouse().primary();
        if (primary.equals(route.origin()) && monitor.health(primary).awaitsRetry()) {
            sources.remove(primary);
            sources.add(primary);
        }
        return sources;
    }

    private RegionStorage origin() {
        return storage(route.origin());
    }

    private RegionStorage storage(Region region) {
        return regions.computeIfAbsent(region, _ -> new RegionStorage(region, route, monitor, storages));
    }

    /**
     * Returns whether the region has the complete file. Only a positive answer is cached, because a missing copy may
     * arrive at any moment.
     */
    private boolean holdsWhole(Region region, StoredFile file) {
        WholeKey key = new WholeKey(new FileIdentity(cacheScope(), file), region);
        if (region.equals(route.origin())
                || cache.of(WHOLE_COPIES).getIfPresent(key).isPresent()) {
            return true;
        }
        Optional<StoredFile> copy = storage(region).stat(file.path());
        FileName name = dataFileName(file).orElseThrow();
        // When an index is rebuilt, its first files get the same names again, so an older copy may hold the old index.
        boolean outdated = copy.isPresent()
                && name.instant().initial()
                && copy.get().modifiedMillis() < file.modifiedMillis() - CLOCK_SLACK_MILLIS;
        if (copy.isEmpty() || outdated || !isWhole(file, copy.get().length())) {
            count(region, copy.isEmpty() ? "missing" : "incomplete");
            return false;
        }
        cache.of(WHOLE_COPIES).put(key, true);
        return true;
    }

    /**
     * Returns whether a copy is complete. A log file only ever grows, so a longer copy of one has all that is needed.
     */
    public static boolean isWhole(StoredFile file, long copyLength) {
        return copyLength == file.length()
                || (copyLength > file.length() && file.name().startsWith("."));
    }

    private void countFallback(Region region, TrinoException failure) {
        count(
                region,
                HUDI_REGION_UNAVAILABLE.matches(failure)
                        ? "down"
                        : HUDI_MISSING_FILE.matches(failure)
                                ? "missing"
                                : StorageErrors.isDenial(failure) ? "denied" : "incomplete");
    }

    private void count(Region region, String reason) {
        counters.add(FALLBACKS + region.name() + "." + reason, 1);
    }

    private final class RoutedBytes implements FileBytes {
        private final StoredFile file;
        private final Iterator<Region> untried;
        private final Map<Region, TrinoException> failures = new LinkedHashMap<>();
        private Region region;
        private FileBytes current;

        RoutedBytes(StoredFile file, List<Region> sources) {
            this.file = file;
            this.untried = sources.iterator();
        }

        @Override
        public long length() {
            return file.length();
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) {
            checkRange(position, length);
            while (current != null || region != null || untried.hasNext()) {
                region = region == null ? untried.next() : region;
                try {
                    if (current != null || holdsWhole(region, file)) {
                        current = current == null ? storage(region).open(file) : current;
                        current.readFully(position, buffer, offset, length);
                        counters.add(BYTES + region.name(), length);
                        return;
                    }
                } catch (TrinoException e) {
                    if (Thread.currentThread().isInterrupted()) {
                        throw e;
                    }
                    failures.put(region, e);
                    countFallback(region, e);
                    cache.of(WHOLE_COPIES).invalidate(new WholeKey(new FileIdentity(cacheScope(), file), region));
                    close();
                }
                region = null;
            }
            // The origin is the one region that must have the file, so its failure is the one to report.
            TrinoException cause = failures.get(route.origin());
            throw HUDI_REGION_UNAVAILABLE.matches(cause)
                    ? new TrinoException(
                            HUDI_REGION_UNAVAILABLE,
                            "%s. No other region in use has %s of Hudi table %s whole"
                                    .formatted(cause.getMessage(), file.path(), location()),
                            cause)
                    : cause;
        }

        @Override
        public void close() {
            FileBytes open = current;
            current = null;
            if (open != null) {
                open.close();
            }
        }
    }
}
