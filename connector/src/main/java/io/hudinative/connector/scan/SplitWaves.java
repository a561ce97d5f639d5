/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;
import java.util.Iterator;
import java.util.List;

/** A scan's splits, a wave at a time. */
interface SplitWaves {
    boolean hasNext();

    /** @param dynamicFilter as it is by now */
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
