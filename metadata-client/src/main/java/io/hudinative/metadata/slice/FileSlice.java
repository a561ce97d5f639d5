/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.CommittedInstants;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files that hold one file group's rows in one snapshot.
 *
 * @param logs in the order in which they apply
 * @param committed decides which of their blocks count
 */
public record FileSlice(String partition, Optional<BaseFile> base, List<LogFile> logs, CommittedInstants committed) {
    static final CommittedInstants NO_LOGS = new CommittedInstants(InstantTime.BEGINNING, Set.of(), Set.of());

    private static final CommittedInstants EVERY_INSTANT =
            new CommittedInstants(InstantTime.of("99991231235959999"), Set.of(), Set.of());

    /** Derived, not stored: a table can have millions of slices. */
    public String fileId() {
        return base.map(BaseFile::parsedName)
                .orElseGet(() -> logs.getFirst().parsedName())
                .fileId();
    }

    /** Its base file, or else its first log. */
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

    /** As the metadata table names them: the base file first. */
    public List<String> fileNames() {
        return Stream.concat(base.stream().map(BaseFile::name), logs.stream().map(LogFile::name))
                .toList();
    }

    public long baseBytes() {
        return base.map(file -> file.bootstrapSource().map(StoredFile::length).orElse(file.length()))
                .orElse(0L);
    }

    public long logBytes() {
        return logs.stream().mapToLong(LogFile::length).sum();
    }

    /** The read-optimized view of it, which a group of logs alone does not have. */
    public Optional<FileSlice> baseOnly() {
        return base.map(_ -> logs.isEmpty() ? this : new FileSlice(partition, base, List.of(), NO_LOGS));
    }

    /**
     * Each of the slice's files as a slice of its own, the base file first. In these, the blocks of every instant count,
     * so that what is learnt of a log does not depend on the snapshot.
     */
    public List<FileSlice> singleFiles() {
        return Stream.concat(
                        baseOnly().stream(),
                        logs.stream()
                                .map(log -> new FileSlice(partition, Optional.empty(), List.of(log), EVERY_INSTANT)))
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
}
