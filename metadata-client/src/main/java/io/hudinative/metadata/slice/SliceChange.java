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
 * @param before empty if the commit made the group; likewise {@code after}, if it replaced the group
 * @param captured the change data capture files that the commit wrote for it
 */
public record SliceChange(
        Cursor commit, Optional<FileSlice> before, Optional<FileSlice> after, List<LogFile> captured) {
    public InstantTime instant() {
        return commit.requested();
    }

    /** The state after the commit, unless there is none. */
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
