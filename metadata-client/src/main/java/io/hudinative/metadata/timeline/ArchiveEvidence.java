/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.ArchivedActions.Detail;
import io.trino.spi.TrinoException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Answers one query's questions about the commits that have left the active timeline. Nothing is read before the first
 * question, and then only the files that can hold the answer. Their contents are cached, so a later archival costs only
 * its new files. An archive that was deleted gives no evidence, and a damaged one fails the query.
 */
public final class ArchiveEvidence {
    private static final CacheType<ListingKey, List<ArchiveFile>> LISTINGS = new CacheType<>(
            "archiveListings", (key, files) -> 300L * (key.oldestWrites().size() + files.size()));
    private static final CacheType<FileIdentity, ArchivedActions> ROLLBACKS = CacheType.of("rolledBackWrites");

    private final TableAccess table;
    private final List<String> folders;
    private final Timeline timeline;

    private final Map<Detail, InstantTime> readSince = new EnumMap<>(Detail.class);
    private final NavigableMap<InstantTime, ArchivedActions.Write> writes = new TreeMap<>();
    private final SetMultimap<String, ArchivedActions.Replacements> replacements = HashMultimap.create();
    private final Set<InstantTime> rolledBack = new HashSet<>();
    private final Supplier<Set<InstantTime>> rolledBackLately = Suppliers.memoize(this::readActiveRollbacks);
    private volatile Supplier<List<ArchiveFile>> listing = Suppliers.memoize(this::list);

    /**
     * Archival always takes the oldest writes off the timeline, so the archive gains no write while those stay the
     * same.
     */
    private record ListingKey(String scope, List<String> folders, List<StoredFile> oldestWrites) {}

    /** @param folders the folders in which the archive may lie, relative to the table */
    public ArchiveEvidence(TableAccess table, List<String> folders, Timeline timeline) {
        this.table = table;
        this.folders = folders;
        this.timeline = timeline.unrestricted();
    }

    /** Returns when an archived write completed, or empty if the archive has no such write. */
    public Optional<InstantTime> completionTime(InstantTime instant) {
        return withListing(files -> files.stream()
                .filter(file -> file.mayHold(instant))
                .map(file -> file.read(table, Detail.TIMES).writes().get(instant))
                .filter(Objects::nonNull)
                .map(ArchivedActions.Write::completed)
                .findFirst());
    }

    /**
     * Whether a write committed. A write that is older than the active timeline may still have been rolled back, so the
     * archive must name it. Only a write from before the archive's first entry counts as committed by its age.
     */
    public boolean committed(InstantTime write) {
        return timeline.committed().completed().contains(write)
                || (timeline.committed().contains(write)
                        && (completionTime(write).isPresent()
                                || firstWrites().stream().noneMatch(write::isAfter)));
    }

    /**
     * Returns the requested times of the oldest archived writes, up to at least the first one that is not
     * {@link InstantTime#initial}.
     */
    public Set<InstantTime> firstWrites() {
        return withListing(files -> {
            Set<InstantTime> times = new HashSet<>();
            for (ArchiveFile file : files) {
                if (times.stream().allMatch(InstantTime::initial)) {
                    times.addAll(file.read(table, Detail.TIMES).writes().keySet());
                }
            }
            return times;
        });
    }

    /** Returns the checkpoints of the last archived write that has any, if that write completed after the time. */
    public Optional<String> checkpointsAfter(InstantTime time) {
        return withListing(files -> files.stream()
                .filter(file -> file.read(table, Detail.TIMES).writes().values().stream()
                        .anyMatch(write -> write.completed().isAfter(time)))
                .flatMap(file -> file.read(table, Detail.FILES).writes().values().stream())
                .filter(write ->
                        write.checkpoints().isPresent() && write.completed().isAfter(time))
                .max(comparing(ArchivedActions.Write::completed))
                .flatMap(ArchivedActions.Write::checkpoints));
    }

    /** The archived commits that replaced the file group. Those before {@code since} may be left out. */
    public synchronized List<Replacement> replacements(String partition, String fileId, InstantTime since) {
        read(Detail.REPLACEMENTS, since);
        return replacements.get(partition).stream()
                .flatMap(known -> known.of(fileId).stream())
                .toList();
    }

    /**
     * The archived commits that dropped or overwrote the whole partition. Those before {@code since} may be left out.
     */
    public synchronized List<Replacement> emptyings(String partition, InstantTime since) {
        read(Detail.REPLACEMENTS, since);
        return replacements.get(partition).stream()
                .flatMap(known -> known.emptying().stream())
                .toList();
    }

    /** Whether the archive lists the files of this instant's write, and the file is not among them. */
    public synchronized boolean omitsFile(InstantTime instant, String fileName) {
        read(Detail.FILES, instant);
        ArchivedActions.Write write = writes.get(instant);
        return write != null && !write.fileNames().isEmpty() && !write.names(fileName);
    }

    /** Whether a write that was requested after the time names the file. */
    public synchronized boolean namedAfter(InstantTime time, String fileName) {
        read(Detail.FILES, time);
        return writes.tailMap(time, false).values().stream().anyMatch(write -> write.names(fileName));
    }

    /** Whether the instant was rolled back and never committed, although it is older than the active timeline. */
    public synchronized boolean rolledBack(InstantTime instant) {
        read(Detail.FILES, instant);
        return !writes.containsKey(instant)
                && (rolledBack.contains(instant) || rolledBackLately.get().contains(instant));
    }

    private void read(Detail detail, InstantTime since) {
        Optional<InstantTime> done = Optional.ofNullable(readSince.get(detail));
        if (done.isPresent() && !since.isBefore(done.get())) {
            return;
        }
        List<ArchivedActions> contents = withListing(files -> table.parallel()
                .map(
                        files.stream()
                                .filter(file -> file.mayHoldSince(since)
                                        && done.filter(file::mayHoldSince).isEmpty())
                                .toList(),
                        file -> file.read(table, detail)));
        for (ArchivedActions actions : contents) {
            if (detail == Detail.FILES) {
                writes.putAll(actions.writes());
                rolledBack.addAll(actions.rolledBack());
            } else {
                actions.replacements().forEach(replacements::put);
            }
        }
        readSince.put(detail, since);
    }

    /**
     * Hudi merges the archive's files and then deletes them, so a file that cannot be read is a reason to list again.
     */
    private <T> T withListing(Function<List<ArchiveFile>, T> reader) {
        try {
            return reader.apply(listing.get());
        } catch (TrinoException e) {
            StorageErrors.fileFault(e);
            table.cache(LISTINGS).invalidate(listingKey());
            listing = Suppliers.memoize(this::list);

            return reader.apply(listing.get());
        }
    }

    private List<ArchiveFile> list() {
        return table.cache(LISTINGS)
                .get(
                        listingKey(),
                        () -> folders.stream()
                                .flatMap(folder -> new ArchivedTimeline(table, folder).files().stream())
                                .map(ArchiveFile::new)
                                .sorted(comparing(ArchiveFile::order))
                                .toList());
    }

    private ListingKey listingKey() {
        return new ListingKey(
                table.storage().cacheScope(),
                folders,
                timeline.writes().stream()
                        .filter(write ->
                                !write.time().isAfter(timeline.committed().archivedBefore()))
                        .map(TimelineInstant::file)
                        .toList());
    }

    /** Rollbacks are archived on a schedule of their own, often long after the writes around them. */
    private Set<InstantTime> readActiveRollbacks() {
        return timeline.completed().stream()
                .filter(instant -> instant.is(Action.ROLLBACK))
                .flatMap(rollback -> StorageErrors.whenReadable(() -> readRollback(rollback)).stream())
                .flatMap(actions -> actions.rolledBack().stream())
                .collect(toImmutableSet());
    }

    private ArchivedActions readRollback(TimelineInstant rollback) {
        return table.cache(ROLLBACKS).get(table.identify(rollback.file()), () -> {
            ArchivedActions actions = new ArchivedActions();
            rollback.readBody(table, body -> {
                actions.addRollback(body);
                return actions;
            });
            return actions;
        });
    }
}
