/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.hudinative.format.Cancellation;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.encoding.MalformedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Keeps one catalog's facts on disk, so that they outlive a restart. A fact is something that was worked out from the
 * whole of a file that never changes, such as a map of its keys.
 *
 * <p>The store is a cache. Whatever goes wrong in it is logged, and the fact is then worked out again. Any number of
 * processes can share one folder. No query waits for a write, as a background thread makes those.
 */
public final class FactStore implements AutoCloseable {
    public static final String READS = "factsRead";
    public static final String WRITES = "factsWritten";
    public static final String FAULTS = "factFaults";

    private static final Logger log = Logger.get(FactStore.class);

    /** The version of {@link FactFile}'s layout. It is part of each table's folder name. */
    private static final int FORMAT_VERSION = 1;

    private static final long MAX_PENDING_BYTES = Runtime.getRuntime().maxMemory() / 50;
    private static final long MAX_INDEX_BYTES = Runtime.getRuntime().maxMemory() / 50;
    private static final int BYTES_PER_PENDING_FACT = 200;
    // Small facts wait for others to share a file with.
    private static final int WRITE_DELAY_MILLIS = 500;
    private static final long PAUSE_NANOS = SECONDS.toNanos(60);
    private static final int PATIENCE_SECONDS = 10;

    private final FactFolder folder;
    private final String storageIdentity;
    private final FactWriter writer;
    private final ScheduledExecutorService background;
    private final Supplier<Parallel> parallel;
    private final Counters counters;
    // A query that waits for an index that another is loading must be able to be cancelled, as this cache allows.
    private final SharedCache indexCache = new SharedCache(MAX_INDEX_BYTES);
    private final WeighedCache<String, ShelfIndex> indexes =
            indexCache.of(new CacheType<>("factIndexes", (_, index) -> index.retainedBytes()));
    private final Map<Address, Slice> pending = new ConcurrentHashMap<>();
    private final AtomicLong pendingBytes = new AtomicLong();
    private final AtomicBoolean writeScheduled = new AtomicBoolean();
    private final Set<String> encryptedTables = ConcurrentHashMap.newKeySet();
    private final Pause reading = new Pause();
    private final Pause writing = new Pause();
    private volatile long flush;
    // Files from before this flush are ignored until they have been deleted.
    private final AtomicLong ignoredBefore = new AtomicLong();

    private record Address(String table, FactName name) {}

    private record Table(int format, String storage, String scope) {}

    /** Leaves a store that has failed alone for a while, so that not every query waits for it or fills the log. */
    private final class Pause {
        private volatile long untilNanos = System.nanoTime();

        boolean isOver() {
            return System.nanoTime() - untilNanos >= 0;
        }

        void begin(String action, Exception cause) {
            counters.add(FAULTS, 1);
            if (isOver()) {
                log.warn("Cannot %s the facts in %s, so queries work them out again: %s", action, folder, cause);
            }
            untilNanos = System.nanoTime() + PAUSE_NANOS;
        }
    }

    /**
     * @param storageIdentity stands for the catalog's storage settings. Under others, the same location may be another
     *     table, or one that the catalog may not read
     * @param background has one thread
     */
    public FactStore(
            FactFolder folder,
            long maxBytes,
            String storageIdentity,
            ScheduledExecutorService background,
            Supplier<Parallel> parallel,
            Counters counters) {
        this.folder = folder;
        this.storageIdentity = storageIdentity;
        this.writer = new FactWriter(folder, maxBytes);
        this.background = background;
        this.parallel = parallel;
        this.counters = counters;
    }

    /** @param scope names a table and the credentials with which it is read */
    public FactShelf shelf(String scope) {
        return new FactShelf(Optional.of(this), scope);
    }

    String folderOf(String scope) {
        return FactJson.fingerprint(new Table(FORMAT_VERSION, storageIdentity, scope))
                .toString()
                .substring(0, 32);
    }

    Set<String> encryptedTables() {
        return encryptedTables;
    }

    <T> Optional<T> read(String table, FactName name, FactBytes.Reader<T> reader) {
        Slice unwritten = pending.get(new Address(table, name));
        Optional<FactFile.Entry> entry = Optional.empty();
        try {
            if (unwritten == null && reading.isOver()) {
                entry = find(table, name);
            }
            FactBytes fact = unwritten == null ? entry.map(folder::open).orElse(null) : FactBytes.of(unwritten);
            if (fact == null || fact.length() == 0) {
                return Optional.empty();
            }
            T value = reader.apply(fact);
            counters.add(READS, 1);
            return Optional.of(value);
        } catch (IOException | RuntimeException e) {
            Cancellation.check();
            if (entry.isPresent() && FactFolder.isLoss(e)) {
                // A file that is missing was only deleted to make room.
                counters.add(FAULTS, e instanceof MalformedException ? 1 : 0);
                FactFile file = entry.get().file();
                indexes.getIfPresent(table).ifPresent(index -> index.distrust(file));
            } else {
                reading.begin("read", e);
            }
            return Optional.empty();
        }
    }

    private Optional<FactFile.Entry> find(String table, FactName name) {
        ShelfIndex index = index(table);
        Optional<FactFile.Entry> entry = index.find(name);
        if (entry.isEmpty() && index.claimUpdate()) {
            background.execute(() -> {
                try {
                    update(table, index);
                    reweigh(table, index);
                } catch (RuntimeException e) {
                    reading.begin("list", e);
                }
            });
        }
        return entry.filter(found -> isCurrent(found.file()));
    }

    private ShelfIndex index(String table) {
        return indexes.get(table, () -> update(table, new ShelfIndex()));
    }

    private ShelfIndex update(String table, ShelfIndex index) {
        try {
            index.update(folder, table, this::isCurrent, MAX_INDEX_BYTES / 2, parallel.get());
            return index;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void reweigh(String table, ShelfIndex index) {
        if (indexes.getIfPresent(table).equals(Optional.of(index))) {
            indexes.put(table, index);
        }
    }

    private boolean isCurrent(FactFile file) {
        return file.flush() >= ignoredBefore.get();
    }

    /** Queues a fact to be written. It is dropped if the disk cannot keep up. */
    synchronized void put(String table, FactName name, Slice bytes) {
        if (!writing.isOver() || pendingBytes.get() > MAX_PENDING_BYTES || background.isShutdown()) {
            return;
        }
        Slice replaced = pending.put(new Address(table, name), bytes);
        boolean urgent =
                pendingBytes.addAndGet(weigh(bytes) - (replaced == null ? 0 : weigh(replaced))) > MAX_PENDING_BYTES / 8;
        if (urgent) {
            background.execute(this::writePending);
        } else if (!writeScheduled.getAndSet(true)) {
            var _ = background.schedule(this::writePending, WRITE_DELAY_MILLIS, MILLISECONDS);
        }
    }

    private static long weigh(Slice fact) {
        return BYTES_PER_PENDING_FACT + fact.getRetainedSize();
    }

    private void writePending() {
        writeScheduled.set(false);
        // A flush empties the queue before it sets this field, so no older fact is written under a newer flush.
        long lastFlush = flush;
        Map<String, Map<FactName, Slice>> byTable = new HashMap<>();
        pending.forEach((address, bytes) ->
                byTable.computeIfAbsent(address.table(), _ -> new HashMap<>()).put(address.name(), bytes));
        byTable.forEach((table, facts) -> {
            try {
                if (writing.isOver()) {
                    ShelfIndex index = index(table);
                    writer.write(table, index, facts, lastFlush);
                    reweigh(table, index);
                    counters.add(WRITES, facts.size());
                }
            } catch (IOException | RuntimeException e) {
                writing.begin("write", e);
            }
            facts.forEach((name, bytes) -> unqueue(new Address(table, name), bytes));
        });
    }

    private synchronized void unqueue(Address address, Slice bytes) {
        if (pending.remove(address, bytes)) {
            pendingBytes.addAndGet(-weigh(bytes));
        }
    }

    /** Waits a few seconds at most for the queued writes and deletions. */
    public void awaitWrites() {
        try {
            background.submit(this::writePending).get(PATIENCE_SECONDS, SECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            log.warn("The facts in %s are not all written yet: %s", folder, e);
        }
    }

    /** Forgets what is known of the store's files, as a restart does. */
    public void forgetIndexes() {
        indexCache.clear();
    }

    /**
     * Drops all facts from before a {@code flush_caches}. Each file's name holds the last flush that its writer knew
     * of. So a node that learns of a flush late, such as a new worker, spares what others have written since.
     */
    public synchronized void dropBefore(long time) {
        pending.clear();
        pendingBytes.set(0);
        flush = time;
        ignoredBefore.set(time);
        forgetIndexes();
        background.execute(() -> {
            try {
                folder.delete(folder.list("").stream()
                        .filter(file -> file.flush() < time)
                        .toList());
                forgetIndexes();
                ignoredBefore.compareAndSet(time, 0);
            } catch (IOException | RuntimeException e) {
                writing.begin("delete", e);
            }
        });
    }

    @Override
    public void close() {
        awaitWrites();
        background.shutdownNow();
    }
}
