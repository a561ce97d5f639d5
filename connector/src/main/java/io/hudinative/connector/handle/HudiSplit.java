/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import io.trino.spi.HostAddress;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;

/** The work that one page source does for a table scan. */
public sealed interface HudiSplit extends ConnectorSplit permits SliceSplit, ChangeSplit, SummarySplit, ServiceSplit {
    /** Returns the workers that most likely have the split's files, and what was worked out from them, in a cache. */
    List<HostAddress> workers();

    @Override
    default List<HostAddress> getAddresses() {
        return workers();
    }
}
