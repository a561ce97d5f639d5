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
import io.trino.spi.connector.ConnectorViewDefinition;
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

    /** This release has no ALTER VIEW ... REFRESH, and so never calls it. */
    public abstract void refreshView(
            ConnectorSession session, SchemaTableName view, ConnectorViewDefinition definition);

    @Override
    public final void finishTableExecute(
            ConnectorSession session,
            ConnectorTableExecuteHandle procedure,
            Collection<Slice> fragments,
            List<Object> state) {
        finishProcedure(session, procedure, fragments);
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
            ConnectorSession session, SchemaTableName view) {
        return freshness(session, view);
    }

    @Override
    public final ConnectorInsertTableHandle beginRefreshMaterializedView(
            ConnectorSession session,
            ConnectorTableHandle view,
            List<ConnectorTableHandle> sources,
            RetryMode retries,
            RefreshType type) {
        return beginRefresh(session, view, sources, false, retries, type);
    }

    @Override
    public final Optional<ConnectorOutputMetadata> finishRefreshMaterializedView(
            ConnectorSession session,
            ConnectorTableHandle view,
            ConnectorInsertTableHandle write,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics,
            List<ConnectorTableHandle> sources,
            List<String> functions) {
        finishRefresh(session, write, fragments, !functions.isEmpty());
        return Optional.empty();
    }

    /** Later releases of this span call this method instead, so it overrides nothing in the release that compiles it. */
    public final ConnectorInsertTableHandle beginRefreshMaterializedView(
            ConnectorSession session,
            ConnectorTableHandle view,
            List<ConnectorTableHandle> sources,
            boolean foreign,
            RetryMode retries,
            RefreshType type) {
        return beginRefresh(session, view, sources, foreign, retries, type);
    }

    /** Later releases of this span call this method instead. */
    public final Optional<ConnectorOutputMetadata> finishRefreshMaterializedView(
            ConnectorSession session,
            ConnectorTableHandle view,
            ConnectorInsertTableHandle write,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics,
            List<ConnectorTableHandle> sources,
            boolean foreign,
            boolean functions) {
        finishRefresh(session, write, fragments, foreign || functions);
        return Optional.empty();
    }
}
