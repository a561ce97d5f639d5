/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import com.google.common.collect.Sets;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.timeline.Commit;
import java.util.List;
import java.util.stream.Stream;

/** Recognizes a table whose writers use buckets, as their options seldom stand in the table itself. */
public final class BucketTraces {
    // A random file id begins like a bucket's once in 400,000.
    private static final int IDS_LOOKED_AT = 3;

    private BucketTraces() {}

    /** This looks at the file ids in commits first, as those remain when the table has lost all its rows. */
    public static boolean foundIn(Snapshot table) {
        Stream<String> committed = table.commits().reversed().stream()
                .map(Commit::metadata)
                .flatMap(commit -> commit.partitions().stream()
                        .flatMap(partition ->
                                Sets.union(commit.writtenFileIds(partition), commit.replacedFileIds(partition))
                                        .stream()));
        List<String> ids = committed.limit(IDS_LOOKED_AT).toList();
        if (ids.isEmpty()) {
            ids = table.allSlices(table.partitions())
                    .map(FileSlice::fileId)
                    .limit(IDS_LOOKED_AT)
                    .toList();
        }
        return (!ids.isEmpty() && ids.stream().allMatch(id -> id.startsWith("0000") && BucketLayout.bucketOf(id) >= 0))
                || !table.table().storage().list(BucketLayout.RINGS).isEmpty();
    }
}
