/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.split.SplitSizer;
import io.hudinative.split.prune.PlannedSlice;
import io.trino.spi.HostAddress;
import io.trino.spi.SplitWeight;
import java.util.List;
import java.util.Optional;

/**
 * A part of one file slice, which is a base file with the log files that update it. The slice carries the commits that
 * are valid for it, so the worker does not open the timeline.
 *
 * @param constants holds the columns whose value the partition's path gives
 * @param keys narrows the read to some record keys
 * @param search names a column in which the worker should look for the filter's values before it reads the others
 * @param writtenBy narrows the read to the rows of some commits, for the refresh of a materialized view
 */
public record SliceSplit(
        FileSlice slice,
        List<PartitionValue> constants,
        SlicePart part,
        Optional<SliceLookup> keys,
        Optional<ValueSearch> search,
        Optional<IncrementalCommits> writtenBy,
        double weight,
        List<HostAddress> workers)
        implements HudiSplit {
    public static SliceSplit of(SplitSizer.Split split, List<HostAddress> workers) {
        PlannedSlice planned = split.slice();
        return new SliceSplit(
                planned.slice(),
                planned.constants(),
                split.part(),
                planned.keys(),
                planned.search(),
                Optional.empty(),
                split.weight(),
                workers);
    }

    public SliceSplit withRowsOf(Optional<IncrementalCommits> commits) {
        return new SliceSplit(slice, constants, part, keys, search, commits, weight, workers);
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(SliceSplit.class)
                + slice.retainedBytes()
                + estimatedSizeOf(slice.committed().completed(), time -> estimatedSizeOf(time.text()))
                + 200L * constants.size()
                + sizeOf(keys, SliceLookup::retainedBytes);
    }

    @Override
    public String toString() {
        return "%s part %s of %s".formatted(slice.firstFile().path(), part.index() + 1, part.count());
    }
}
