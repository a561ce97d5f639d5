/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.SliceChange;
import io.trino.spi.HostAddress;
import java.util.List;
import java.util.Optional;

/** What one commit did to one file group. */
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
