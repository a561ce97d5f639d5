/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.prune.PlannedSlice;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The splits of a scan of slices. A dynamic filter that arrives late still prunes the partitions that are left. */
final class SliceWaves implements SplitWaves {
    private final Function<TupleDomain<ColumnHandle>, ScanRequest> requests;
    private final Function<PlannedSlice, Stream<SliceSplit>> splitter;
    private TupleDomain<ColumnHandle> filter;
    private ScanPlanner planner;

    SliceWaves(
            ScanPlanner planner,
            TupleDomain<ColumnHandle> filter,
            Function<TupleDomain<ColumnHandle>, ScanRequest> requests,
            Function<PlannedSlice, Stream<SliceSplit>> splitter) {
        this.planner = planner;
        this.filter = filter;
        this.requests = requests;
        this.splitter = splitter;
    }

    @Override
    public boolean hasNext() {
        return planner.hasNext();
    }

    @Override
    public List<SliceSplit> next(TupleDomain<ColumnHandle> dynamicFilter) {
        if (!dynamicFilter.equals(filter)) {
            filter = dynamicFilter;
            planner = planner.narrowedTo(requests.apply(filter));
        }
        return planner.hasNext() ? planner.next().stream().flatMap(splitter).toList() : List.of();
    }
}
