/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.format.Parallel;
import io.hudinative.format.encoding.MalformedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * What a node knows of one table's files in the fact store: which facts they hold, and where. With it, asking for a
 * fact that is not stored costs no request.
 */
final class ShelfIndex {
    private static final int BYTES_PER_FACT = 100;
    private static final int BYTES_PER_FILE = 250;
    private static final int PACKS_READ_AT_ONCE = 32;
    // The folder is listed again for what other nodes have written, but for no more than a hundredth of the time.
    private static final long MIN_REST_NANOS = SECONDS.toNanos(10);
    private static final int REST_PER_LISTING = 100;

    private final Map<FactName, FactFile.Entry> entries = new ConcurrentHashMap<>();
    private final Set<FactFile> files = ConcurrentHashMap.newKeySet();
    private final AtomicLong listAgainAt = new AtomicLong(System.nanoTime() + MIN_REST_NANOS);

    Optional<FactFile.Entry> find(FactName name) {
        return Optional.ofNullable(entries.get(name));
    }

    /** Of two files that hold a fact, the newer one counts. */
    void add(FactFile file, Map<FactName, FactFile.Entry> facts) {
        files.add(file);
        facts.forEach((name, entry) -> entries.merge(
                name,
                entry,
                (known, other) -> FactFile.OLDEST_FIRST.compare(known.file(), other.file()) > 0 ? known : other));
    }

    /** Stops using the facts of a file that cannot be read. The file stays known, so that it is not read again. */
    void distrust(FactFile file) {
        entries.values().removeIf(entry -> entry.file().equals(file));
    }

    void remove(Set<FactFile> gone) {
        if (!gone.isEmpty()) {
            entries.values().removeIf(entry -> gone.contains(entry.file()));
            files.removeAll(gone);
        }
    }

    /** Returns true to one caller whenever it is time to {@link #update} the index. */
    boolean claimUpdate() {
        long due = listAgainAt.get();
        return System.nanoTime() - due > 0 && listAgainAt.compareAndSet(due, System.nanoTime() + MIN_REST_NANOS);
    }

    /**
     * Lists the table's folder, and reads the indexes of its new packs.
     *
     * @param maxBytes the most heap to take. The oldest files are left out if there are too many facts
     */
    void update(FactFolder folder, String table, Predicate<FactFile> current, long maxBytes, Parallel parallel)
            throws IOException {
        long start = System.nanoTime();
        Set<FactFile> listed = folder.list(table).stream().filter(current).collect(toImmutableSet());
        listAgainAt.set(System.nanoTime() + Math.max(MIN_REST_NANOS, REST_PER_LISTING * (System.nanoTime() - start)));
        remove(Sets.difference(files, listed).immutableCopy());
        List<FactFile> added = Sets.difference(listed, files).stream()
                .sorted(FactFile.OLDEST_FIRST.reversed())
                .toList();
        for (List<FactFile> batch : Lists.partition(added, PACKS_READ_AT_ONCE)) {
            if (retainedBytes() > maxBytes) {
                break;
            }
            parallel.forEach(batch, file -> add(file, entriesOf(folder, file)));
        }
    }

    /**
     * A damaged file has no facts. One that another node is still writing is read again once its length has changed.
     */
    private static Map<FactName, FactFile.Entry> entriesOf(FactFolder folder, FactFile file) {
        try {
            return file.entries(folder.open(new FactFile.Entry(file, 0, file.contentLength())));
        } catch (MalformedException _) {
            return Map.of();
        } catch (IOException e) {
            if (FactFolder.isLoss(e)) {
                return Map.of();
            }
            throw new UncheckedIOException(e);
        }
    }

    Set<FactFile> packsSmallerThan(long bytes) {
        return files.stream()
                .filter(file -> file.length() < bytes && file.onlyFact().isEmpty())
                .collect(toImmutableSet());
    }

    Map<FactName, FactFile.Entry> factsIn(Set<FactFile> packs) {
        return Map.copyOf(Maps.filterValues(entries, entry -> packs.contains(entry.file())));
    }

    long retainedBytes() {
        return (long) BYTES_PER_FACT * entries.size() + (long) BYTES_PER_FILE * (files.size() + 1);
    }
}
