/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import io.hudinative.format.log.LogFile;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one commit did to one file group.
 *
 * @param before the group's slice before the commit, or empty if the commit created the group
 * @param after the group's slice after the commit, or empty if the commit replaced the group
 * @param captured the change data capture files that the commit wrote for the group
 */
public record SliceChange(
        Cursor commit, Optional<FileSlice> before, Optional<FileSlice> after, List<LogFile> captured) {
    public InstantTime instant() {
        return commit.requested();
    }

    /** Returns the slice after the commit, or the one before it if the commit replaced the group. */
    public FileSlice anySlice() {
        return after.or(() -> before).orElseThrow();
    }

    public Stream<FileSlice> slices() {
        return Stream.concat(before.stream(), after.stream());
    }

    public long retainedBytes() {
        return 200L * (1 + captured.size())
                + slices().mapToLong(FileSlice::retainedBytes).sum();
    }
}
