/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

import com.google.common.collect.Iterables;
import io.airlift.slice.SizeOf;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.ReplicatedTable;
import io.hudinative.region.Route;
import io.trino.spi.connector.ConnectorSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A part of the work of {@code system.validate}.
 *
 * @param known holds what the coordinator found about the table as a whole
 * @param partitions lists the partitions that a worker is to check
 */
public record ValidationSplit(
        String location,
        Optional<Route> route,
        List<Finding> known,
        List<String> partitions,
        Optional<BucketOptions> buckets)
        implements ConnectorSplit {
    // A split's keys are looked up in the record index together, and each such lookup reads most of that index.
    private static final int PARTITIONS_PER_SPLIT = 256;

    /** Plans the splits. It lists storage too, so as to find the partitions that the metadata table lacks. */
    public static List<ValidationSplit> plan(
            Snapshot snapshot,
            Optional<Route> route,
            Optional<ReplicatedTable> replicated,
            Optional<BucketOptions> buckets) {
        String location = snapshot.table().location().toString();
        Set<String> partitions = new TreeSet<>(snapshot.partitions());
        partitions.addAll(snapshot.listedFromStorage().partitions());
        List<ValidationSplit> splits = new ArrayList<>();
        splits.add(new ValidationSplit(location, route, TableCheck.run(snapshot, replicated), List.of(), buckets));
        for (List<String> some : Iterables.partition(partitions, PARTITIONS_PER_SPLIT)) {
            splits.add(new ValidationSplit(location, route, List.of(), some, buckets));
        }
        return splits;
    }

    @Override
    public long getRetainedSizeInBytes() {
        return 600L * known.size() + estimatedSizeOf(partitions, SizeOf::estimatedSizeOf);
    }
}
