/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import io.hudinative.format.time.InstantTime;

/**
 * The times of a replace commit, which is a clustering, an overwrite or a partition's drop that takes file groups out
 * of the table.
 *
 * @param time when the commit was requested
 * @param end when the commit completed, or its requested time if that is not recorded
 */
public record Replacement(InstantTime time, InstantTime end) implements Comparable<Replacement> {
    public static Replacement of(Commit commit) {
        return new Replacement(commit.time(), commit.instant().completionTime().orElse(commit.time()));
    }

    /**
     * Whether the commit dropped or overwrote the whole partition. It names only the groups that Hudi sees there, and
     * Hudi does not see a group that was replaced once and then filled again.
     */
    public static boolean emptiesPartition(CommitMetadata commit, String partition) {
        return commit.replacedFileIds().containsKey(partition)
                && (commit.operation().equals("DELETE_PARTITION")
                        || commit.operation().startsWith("INSERT_OVERWRITE"));
    }

    @Override
    public int compareTo(Replacement other) {
        return time.compareTo(other.time);
    }
}
