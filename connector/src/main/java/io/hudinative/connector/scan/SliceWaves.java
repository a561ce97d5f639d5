/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import io.hudinative.connector.handle.HudiSplit;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.SplitSizer;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.Function;

/** The splits of a scan of slices. A dynamic filter that arrives late still prunes the partitions that are left. */
final class SliceWaves implements SplitWaves {
    private final Function<TupleDomain<ColumnHandle>, ScanRequest> requests;
    private final SplitSizer sizer;
    private TupleDomain<ColumnHandle> filter;
    private ScanPlanner planner;

    SliceWaves(
            ScanPlanner planner,
            TupleDomain<ColumnHandle> filter,
            Function<TupleDomain<ColumnHandle>, ScanRequest> requests,
            SplitSizer sizer) {
        this.planner = planner;
        this.filter = filter;
        this.requests = requests;
        this.sizer = sizer;
    }

    @Override
    public boolean hasNext() {
        return planner.hasNext();
    }

    @Override
    public List<HudiSplit> next(TupleDomain<ColumnHandle> dynamicFilter) {
        if (!dynamicFilter.equals(filter)) {
            filter = dynamicFilter;
            planner = planner.narrowedTo(requests.apply(filter));
        }
        return planner.hasNext()
                ? planner.next().stream()
                        .flatMap(slice -> sizer.split(slice).stream())
                        .map(HudiSplit::of)
                        .toList()
                : List.of();
    }
}
