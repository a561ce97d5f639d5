/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.airlift.slice.Slice;
import io.trino.spi.RefreshType;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.statistics.ComputedStatistics;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hides the differences between releases in table procedures and in the refresh of materialized views. */
public abstract class Metadata implements ConnectorMetadata {
    /** Returns the procedure's figures, which only later releases show to the user. */
    protected abstract Map<String, Long> finishProcedure(
            ConnectorSession session, ConnectorTableExecuteHandle procedure, Collection<Slice> fragments);

    @Override
    public final Map<String, Long> finishTableExecute(
            ConnectorSession session,
            ConnectorTableExecuteHandle procedure,
            Collection<Slice> fragments,
            List<Object> state) {
        return finishProcedure(session, procedure, fragments);
    }

    protected abstract MaterializedViewFreshness freshness(ConnectorSession session, SchemaTableName view);

    /** @param foreign whether Trino knows of sources in other catalogs */
    protected abstract ConnectorInsertTableHandle beginRefresh(
            ConnectorSession session,
            ConnectorTableHandle view,
            List<ConnectorTableHandle> sources,
            boolean foreign,
            RetryMode retries,
            RefreshType type);

    /** @param untracked whether the rows depend on more than tables, such as on a table function */
    protected abstract void finishRefresh(
            ConnectorSession session, ConnectorInsertTableHandle write, Collection<Slice> fragments, boolean untracked);

    @Override
    public final MaterializedViewFreshness getMaterializedViewFreshness(
            ConnectorSession session, SchemaTableName view, boolean considerGracePeriod) {
        return freshness(session, view);
    }

    @Override
    public final ConnectorInsertTableHandle beginRefreshMaterializedView(
            ConnectorSession session,
            ConnectorTableHandle view,
            List<ConnectorTableHandle> sources,
            boolean foreign,
            RetryMode retries,
            RefreshType type) {
        return beginRefresh(session, view, sources, foreign, retries, type);
    }

    @Override
    public final Optional<ConnectorOutputMetadata> finishRefreshMaterializedView(
            ConnectorSession session,
            ConnectorTableHandle view,
            ConnectorInsertTableHandle write,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics,
            List<ConnectorTableHandle> sources,
            boolean foreign,
            boolean functions,
            boolean nonDeterministic) {
        finishRefresh(session, write, fragments, foreign || functions || nonDeterministic);
        return Optional.empty();
    }
}
