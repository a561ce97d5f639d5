/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;
import java.util.Iterator;
import java.util.List;

/** Gives a scan's splits in waves. A wave is as much as is planned in one step, such as a batch of partitions. */
interface SplitWaves {
    boolean hasNext();

    /** @param dynamicFilter is the current filter, which may be narrower than at the last call */
    List<? extends ConnectorSplit> next(TupleDomain<ColumnHandle> dynamicFilter);

    static SplitWaves of(Iterator<? extends List<? extends ConnectorSplit>> waves) {
        return new SplitWaves() {
            @Override
            public boolean hasNext() {
                return waves.hasNext();
            }

            @Override
            public List<? extends ConnectorSplit> next(TupleDomain<ColumnHandle> dynamicFilter) {
                return waves.next();
            }
        };
    }
}
