/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.SliceChange;
import io.trino.spi.HostAddress;
import java.util.List;
import java.util.Optional;

/**
 * The rows that one commit changed in one file group, for {@code system.table_changes}. The group's state after one
 * commit is its state before the next, so all of its splits prefer the same workers.
 *
 * @param constants holds the columns whose value the partition's path gives
 * @param keys narrows the changes to some record keys, if the query asks for those
 */
public record ChangeSplit(
        SliceChange change, List<PartitionValue> constants, Optional<SliceLookup> keys, List<HostAddress> workers)
        implements HudiSplit {

    @Override
    public long getRetainedSizeInBytes() {
        return change.retainedBytes() + sizeOf(keys, SliceLookup::retainedBytes);
    }

    @Override
    public String toString() {
        return "changes of %s to %s"
                .formatted(change.instant(), change.anySlice().firstFile().path());
    }
}
