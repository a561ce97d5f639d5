/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gives access to a table's copy in one region, and sends every request through the {@link RegionMonitor}. */
final class RegionStorage {

    private static final double LISTING_TIMEOUTS = 6;
    private static final int SMALL_READ_BYTES = 1 << 20;
    private static final double BYTES_PER_TIMEOUT = 32 << 20;

    private final RegionMonitor.Target target;
    private final RegionMonitor monitor;
    private final TableStorage table;
    private final TableStorage root;

    RegionStorage(Region region, Route route, RegionMonitor monitor, Function<Location, TableStorage> storages) {
        this.monitor = monitor;
        this.table = storages.apply(region.locate(route.path()));
        this.root = storages.apply(region.locate(""));
        boolean authoritative =
                region.equals(route.origin()) && region.equals(route.warehouse().primary());
        this.target = new RegionMonitor.Target(region, route.path(), authoritative, root::exists);
    }

    TableStorage unguarded() {
        return table;
    }

    /** Lists a folder. A large one takes many requests, so the listing times out only if it stops making progress. */
    List<StoredFile> list(String folder, Runnable progress) {
        AtomicBoolean madeProgress = new AtomicBoolean();
        Runnable both = () -> {
            madeProgress.set(true);
            progress.run();
        };
        Supplier<List<StoredFile>> request = () -> checkRootIfEmpty(table.list(folder, both), List::isEmpty);
        return monitor.send(target, LISTING_TIMEOUTS, () -> madeProgress.getAndSet(false), request);
    }

    Optional<StoredFile> stat(String path) {
        return monitor.send(target, 1, () -> table.stat(path));
    }

    <T> T send(Function<TableStorage, T> request, Predicate<T> isEmpty) {
        return monitor.send(target, 1, () -> checkRootIfEmpty(request.apply(table), isEmpty));
    }

    /**
     * Confirms that the region's root exists before an empty result is believed. Many file systems answer "nothing
     * here" for a region that is lost, which must not pass for an empty or dropped table.
     */
    private <T> T checkRootIfEmpty(T result, Predicate<T> isEmpty) {
        if (isEmpty.test(result) && !root.exists()) {
            throw new RegionMonitor.RootAbsentException();
        }
        return result;
    }

    FileBytes open(StoredFile file) {
        FileBytes bytes = table.open(file);
        return new FileBytes() {
            private boolean failed;

            @Override
            public long length() {
                return file.length();
            }

            // A read that timed out may still write to the buffer. That is harmless, as every region has the same
            // bytes.
            @Override
            public void readFully(long position, byte[] buffer, int offset, int length) {
                failed = true;
                monitor.send(target, length <= SMALL_READ_BYTES ? 1 : 1 + length / BYTES_PER_TIMEOUT, () -> {
                    bytes.readFully(position, buffer, offset, length);
                    return buffer;
                });
                failed = false;
            }

            @Override
            public void close() {
                if (failed) {
                    monitor.discard(bytes::close);
                } else {
                    bytes.close();
                }
            }
        };
    }
}
