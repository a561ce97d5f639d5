/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import java.util.Collections;
import java.util.List;

/**
 * Finds the file groups that can hold the rows which some commits wrote, so that an incremental read skips the others.
 */
public final class TouchedGroups {
    private TouchedGroups() {}

    /**
     * Returns the file ids of each partition.
     *
     * @param commits in the order in which they completed
     */
    public static SetMultimap<String, String> of(List<Commit> commits) {
        SetMultimap<String, String> groups = TreeMultimap.create();
        for (Commit commit : commits) {
            CommitMetadata metadata = commit.metadata();
            // A compaction leaves rows in their file group. A clustering matters only if it replaced a group that an
            // earlier commit of the range wrote to.
            boolean movedRows = metadata.replacedFileIds().entrySet().stream()
                    .anyMatch(replaced -> !Collections.disjoint(groups.get(replaced.getKey()), replaced.getValue()));
            if (!metadata.tableService() || movedRows) {
                metadata.writes()
                        .keySet()
                        .forEach(partition -> groups.putAll(partition, metadata.writtenFileIds(partition)));
            }
        }
        return groups;
    }
}
