/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.TableFunctionProcessorProvider;
import io.trino.spi.function.table.TableFunctionSplitProcessor;
import java.util.function.BiFunction;

public interface SplitProcessor extends TableFunctionSplitProcessor {
    /** Releases what the processor holds. Trino calls this method only from release 479 on. */
    void close();

    static TableFunctionProcessorProvider provider(
            BiFunction<ConnectorSession, ConnectorSplit, SplitProcessor> factory) {
        return new TableFunctionProcessorProvider() {
            @Override
            public TableFunctionSplitProcessor getSplitProcessor(
                    ConnectorSession session, ConnectorTableFunctionHandle handle, ConnectorSplit split) {
                return factory.apply(session, split);
            }
        };
    }
}
