/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFileScanner;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.timeline.Commit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds traces of writes in the numbers of log files, for tables before version 8.
 *
 * <p>There a log's name does not say which commit wrote it, but has a number that counts up within its file slice. If
 * the known commits wrote logs 1 and 3, some other write made log 2, whether or not that file has reached the replica.
 * The same holds for the logs of the metadata table.
 */
final class LogChains {
    private final TableAccess table;
    private final Predicate<String> watched;
    private final Map<Link, StoredFile> present = new HashMap<>();
    private final Set<Link> claimed = new HashSet<>();

    private record Link(String folder, String fileId, InstantTime slice, int number) {
        static Optional<Link> of(String folder, String name) {
            return FileName.parse(name)
                    .filter(FileName::log)
                    .map(log -> new Link(folder, log.fileId(), log.instant(), log.version()));
        }

        Stream<Link> predecessors() {
            return IntStream.range(1, number).mapToObj(earlier -> new Link(folder, fileId, slice, earlier));
        }
    }

    private LogChains(
            TableAccess table,
            Stream<StoredFile> files,
            Function<StoredFile, String> partitionOf,
            Predicate<String> watched,
            List<Commit> commits) {
        this.table = table;
        this.watched = watched;
        files.forEach(file -> Link.of(partitionOf.apply(file), file.name()).ifPresent(link -> present.put(link, file)));
        commits.stream().flatMap(LogChains::links).forEach(claimed::add);
    }

    static LogChains ofData(TableAccess table, List<StoredFile> files, List<Commit> commits) {
        return new LogChains(
                table,
                files.stream().filter(file -> !file.path().startsWith(".hoodie/")),
                StoredFile::folder,
                _ -> true,
                commits);
    }

    /** Returns the chains of the metadata table's {@code files} partition, to which every write adds one log. */
    static LogChains ofListing(TableAccess table, Stream<StoredFile> files, List<Commit> commits) {
        return new LogChains(table, files, _ -> FilesIndex.PARTITION, FilesIndex.PARTITION::equals, commits);
    }

    /** Reads the logs that no known commit wrote, and returns the instants that their blocks name. */
    Set<InstantTime> unclaimedWriters(Set<String> skippedPaths) {
        List<Link> unclaimed = present.keySet().stream()
                .filter(link -> !claimed.contains(link)
                        && !skippedPaths.contains(present.get(link).path()))
                .toList();
        List<LogBlock> blocks = table.parallel().flatMap(unclaimed, link -> blocks(link).stream());
        // Rollbacks are taken from the logs' own blocks, because their instants may have been archived by now.
        Set<InstantTime> undone = blocks.stream()
                .flatMap(block -> block.rollbackTarget().stream())
                .collect(toImmutableSet());
        return blocks.stream()
                .filter(block -> block.rollbackTarget().isEmpty())
                .map(LogBlock::instant)
                .filter(instant -> !undone.contains(instant))
                .collect(toImmutableSet());
    }

    /**
     * Returns the greatest number of logs that precede one of this commit's logs, but are neither present nor written
     * by a known commit.
     */
    long holesBefore(Commit commit, InstantTime archivedBefore) {
        return links(commit)
                .filter(link -> watched.test(link.folder()))
                .filter(link -> !link.slice().isBefore(archivedBefore))
                .mapToLong(link -> link.predecessors()
                        .filter(earlier -> !claimed.contains(earlier) && !present.containsKey(earlier))
                        // A metadata partition starts with an empty log, which no commit names.
                        .filter(earlier ->
                                earlier.number() > 1 || !earlier.slice().initial())
                        .count())
                .max()
                .orElse(0);
    }

    private List<LogBlock> blocks(Link link) {
        StoredFile file = present.get(link);
        return StorageErrors.whenReadable(() -> table.parse(file.path(), () -> {
                    try (FileBytes bytes = new PrefetchedBytes(table.storage().open(file), 16 << 10)) {
                        return LogFileScanner.scan(bytes, List.of());
                    }
                }))
                .orElse(List.of());
    }

    private static Stream<Link> links(Commit commit) {
        return commit.metadata().writes().entrySet().stream()
                .flatMap(partition -> partition.getValue().stream()
                        .flatMap(write -> Link.of(partition.getKey(), write.fileName()).stream()));
    }
}
