/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.adapter.Split;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.split.SplitSizer;
import io.hudinative.split.prune.PlannedSlice;
import io.trino.spi.SplitWeight;
import java.util.List;
import java.util.Optional;

/**
 * A part of one file slice. It carries the instants that are valid for it, so workers never open a timeline.
 *
 * @param constants the columns whose value its folder gives
 */
public record HudiSplit(
        FileSlice slice,
        List<PartitionValue> constants,
        SlicePart part,
        Optional<SliceLookup> keys,
        Optional<ValueSearch> search,
        double weight)
        implements Split {
    public static HudiSplit of(SplitSizer.Split split) {
        PlannedSlice planned = split.slice();
        return new HudiSplit(
                planned.slice(), planned.constants(), split.part(), planned.keys(), planned.search(), split.weight());
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }

    /** A worker that has merged or indexed a file group before has the result cached. */
    @Override
    public Optional<String> getAffinityKey() {
        return slice.logs().isEmpty() && keys.isEmpty() && search.isEmpty()
                ? Optional.empty()
                : Optional.of(affinityKey(slice));
    }

    public static String affinityKey(FileSlice slice) {
        return slice.partition() + "/" + slice.fileId();
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(HudiSplit.class)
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
