/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.cache.ContentHasher;
import io.hudinative.metadata.timeline.CommittedInstants;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The files that hold one file group's rows in one snapshot. Hudi keeps each record in one file group, and stores the
 * group as a Parquet base file plus, in a merge-on-read table, logs with the changes since.
 *
 * @param logs ordered as they must be applied
 * @param committed the instants whose log blocks count. A log can also hold blocks of failed or later writes
 * @param logsNamedForCommits whether each log holds the blocks of just the one commit in its name
 */
public record FileSlice(
        String partition,
        Optional<BaseFile> base,
        List<LogFile> logs,
        CommittedInstants committed,
        boolean logsNamedForCommits) {
    private static final CommittedInstants NO_LOGS = new CommittedInstants(InstantTime.BEGINNING, Set.of(), Set.of());

    private static final CommittedInstants EVERY_INSTANT =
            new CommittedInstants(InstantTime.of("99991231235959999"), Set.of(), Set.of());

    /** Returns the slice of a file group that has no file yet, to which a writer can add the group's first log. */
    public static FileSlice empty(String partition) {
        return new FileSlice(partition, Optional.empty(), List.of(), NO_LOGS, true);
    }

    public static FileSlice ofBase(String partition, BaseFile base) {
        return new FileSlice(partition, Optional.of(base), List.of(), NO_LOGS, true);
    }

    /**
     * Stands for the slice's rows in a cache key, together with the table's cache scope. Slices with equal keys have
     * the same files, and the same commits count in those files. So the key changes with an append, a rollback or a
     * commit that completes late. A table that is made anew at the same path has other keys even where the listing
     * gives no modification times, because each file's name holds the time of a commit.
     *
     * <p>Archival does not change the key, unless a log was written before table version 8. Any number of commits can
     * have written to such a log, and once they are archived, only the timeline's start tells which of them count.
     *
     * <p>Each call hashes the slice again. {@link PartitionSlices#contentKey} hashes a partition's slices only once.
     */
    public HashCode contentKey() {
        ContentHasher hasher = new ContentHasher().add(partition);
        base.ifPresent(file -> {
            hasher.add(file.name()).add(file.length()).add(file.modifiedMillis());
            file.bootstrapSource().ifPresent(hasher::add);
        });
        logs.forEach(log -> hasher.add(log.name()).add(log.length()).add(log.modifiedMillis()));
        if (!logsNamedForCommits && !logs.isEmpty()) {
            // The length that is recorded for a log does not always grow with an append, but the commits' ranges do.
            logs.forEach(log -> hasher.add(log.committed().toString()));
            hasher.add(new TreeSet<>(committed.completed()).toString());
            if (logs.getFirst().parsedName().instant().isBefore(committed.archivedBefore())) {
                hasher.add(committed.archivedBefore().text()).add(new TreeSet<>(committed.excluded()).toString());
            }
        }
        return hasher.hash();
    }

    /**
     * Returns the id of the file group. It is parsed from a file's name to save memory, as a table can have millions of
     * slices.
     */
    public String fileId() {
        return base.map(BaseFile::parsedName)
                .orElseGet(() -> logs.getFirst().parsedName())
                .fileId();
    }

    /** Returns the instant in the name of the {@link #firstFile}, by which Hudi knows the slice. */
    public InstantTime firstInstant() {
        return base.map(BaseFile::parsedName)
                .orElseGet(() -> logs.getFirst().parsedName())
                .instant();
    }

    /** Returns the base file, or the first log if the slice has no base file. */
    public StoredFile firstFile() {
        return base.map(file -> file.stored(partition))
                .orElseGet(() -> logs.getFirst().stored(partition));
    }

    public List<StoredFile> files() {
        return Stream.concat(
                        base.stream().map(file -> file.stored(partition)),
                        logs.stream().map(log -> log.stored(partition)))
                .toList();
    }

    /** Returns the names under which the metadata table knows the slice's files, with the base file first. */
    public List<String> fileNames() {
        return Stream.concat(base.stream().map(BaseFile::name), logs.stream().map(LogFile::name))
                .toList();
    }

    public long baseBytes() {
        return base.map(file -> file.bootstrapSource().map(StoredFile::length).orElse(file.length()))
                .orElse(0L);
    }

    public long totalBytes() {
        return baseBytes() + logBytes();
    }

    public long logBytes() {
        return logs.stream().mapToLong(LogFile::length).sum();
    }

    /** Returns the slice without its logs, as a read-optimized query sees it, or empty if it has no base file. */
    public Optional<FileSlice> baseOnly() {
        return base.map(file -> logs.isEmpty() ? this : ofBase(partition, file));
    }

    /**
     * Each of the slice's files as a slice of its own, the base file first. In these, the blocks of every instant
     * count, so that what is learnt of a log does not depend on the snapshot.
     */
    public List<FileSlice> singleFiles() {
        return Stream.concat(
                        baseOnly().stream(),
                        logs.stream()
                                .map(log -> new FileSlice(
                                        partition, Optional.empty(), List.of(log), EVERY_INSTANT, logsNamedForCommits)))
                .toList();
    }

    public long retainedBytes() {
        long bytes = 40L
                + (logs.isEmpty() ? 0 : 100 + 12L * committed.completed().size())
                + base.map(file -> 96 + file.name().length()).orElse(0);
        for (LogFile log : logs) {
            bytes += 200 + log.name().length();
        }
        return bytes;
    }

    /** Returns the slice with one more log, whose commit counts as completed. */
    public FileSlice withLog(LogFile log, InstantTime commit) {
        return new FileSlice(
                partition,
                base,
                Stream.concat(logs.stream(), Stream.of(log)).toList(),
                new CommittedInstants(
                        committed.archivedBefore(),
                        Set.copyOf(Sets.union(committed.completed(), Set.of(commit))),
                        committed.excluded()),
                logs.isEmpty() ? log.parsedName().instant().equals(commit) : logsNamedForCommits);
    }
}
