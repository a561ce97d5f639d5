/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A file of a file group, with what the listing and the active commits say of it. It may or may not be in a slice. */
final class GroupFile {
    final String name;
    final FileName parsed;
    final List<LogFile.ByteRange> committed = new ArrayList<>(0);
    /** The active commits whose metadata names this file. */
    final Set<InstantTime> writers = new HashSet<>(0);
    /** The instant of the slice that this file's writer updated. */
    Optional<InstantTime> builtOn = Optional.empty();

    Optional<String> requiredBase = Optional.empty();
    boolean listed;
    long length;
    long modifiedMillis;

    GroupFile(String name, FileName parsed) {
        this.name = name;
        this.parsed = parsed;
    }

    void record(Commit commit, WriteStat write) {
        writers.add(commit.time());
        length = Math.max(length, write.fileSize());
        // Commits also name the logs of their failed task attempts, with no rows.
        if (log() && write.rows() + write.deletes() > 0) {
            committed.add(new LogFile.ByteRange(write.logOffset(), write.fileSize(), write.rows() + write.deletes()));
            requiredBase = write.baseFileName();
        }
        builtOn = write.baseInstant().or(write::previousInstant);
    }

    boolean log() {
        return parsed.log();
    }

    InstantTime instant() {
        return parsed.instant();
    }

    BaseFile baseFile() {
        return new BaseFile(name, length, modifiedMillis, Optional.empty());
    }
}
