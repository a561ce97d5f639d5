/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;

/** Hides that later releases pass a table's credentials to a sink. */
public abstract class PageSinkProvider implements ConnectorPageSinkProvider {
    protected abstract ConnectorPageSink open(
            ConnectorSession session, ConnectorInsertTableHandle table, ConnectorPageSinkId id);

    protected abstract ConnectorMergeSink open(
            ConnectorSession session, ConnectorMergeTableHandle table, ConnectorPageSinkId id);

    @Override
    public final ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            ConnectorPageSinkId id) {
        return open(session, (ConnectorInsertTableHandle) table, id);
    }

    @Override
    public final ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorInsertTableHandle table,
            ConnectorPageSinkId id) {
        return open(session, table, id);
    }

    @Override
    public final ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorMergeTableHandle table,
            ConnectorPageSinkId id) {
        return open(session, table, id);
    }

    /** A procedure does its work in its scan, which returns no rows. */
    @Override
    public final ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableExecuteHandle procedure,
            ConnectorPageSinkId id) {
        return idleSink();
    }

    protected abstract ConnectorPageSink idleSink();
}
