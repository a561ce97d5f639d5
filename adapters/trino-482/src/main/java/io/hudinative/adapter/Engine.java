/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import com.google.common.collect.ImmutableList;
import com.google.inject.Module;
import io.airlift.bootstrap.Bootstrap;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.hive.metastore.HiveMetastoreModule;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Makes the calls into Trino and its libraries that differ between releases. */
public final class Engine {
    private Engine() {}

    /** Returns a bootstrap of the modules, with the engine's services and the file systems bound. */
    public static Bootstrap bootstrap(
            String catalog, Map<String, String> config, ConnectorContext context, List<Module> modules) {
        List<Module> all = ImmutableList.<Module>builder()
                .add(new ConnectorContextModule(catalog, context), new FileSystemModule(catalog, context, false))
                .addAll(modules)
                .build();
        return new Bootstrap("io.trino.bootstrap.catalog." + catalog, all)
                .disableSystemProperties()
                .setRequiredConfigurationProperties(config);
    }

    public static Module metastoreModule() {
        return new HiveMetastoreModule(Optional.empty(), false);
    }

    public static void checkCanSelect(ConnectorAccessControl access, SchemaTableName table, Set<String> columns) {
        access.checkCanSelectFromColumns(null, table, Optional.empty(), columns);
    }

    public static FileIterator listFilesFrom(TrinoFileSystem files, Location folder, String start) throws IOException {
        return files.listFilesStartingFrom(folder, start);
    }

    public static Optional<String> comment(ColumnMetadata column) {
        return column.getComment();
    }

    public static boolean failsWhenStale(ConnectorMaterializedViewDefinition view) {
        return view.getWhenStaleBehavior()
                .equals(Optional.of(ConnectorMaterializedViewDefinition.WhenStaleBehavior.FAIL));
    }

    public static ConnectorMaterializedViewDefinition materializedView(
            ConnectorViewDefinition view,
            CatalogSchemaTableName storage,
            Optional<Duration> grace,
            boolean failsWhenStale) {
        return new ConnectorMaterializedViewDefinition(
                view.getOriginalSql(),
                Optional.of(storage),
                view.getCatalog(),
                view.getSchema(),
                view.getColumns().stream()
                        .map(column -> new ConnectorMaterializedViewDefinition.Column(
                                column.getName(), column.getType(), column.getComment()))
                        .toList(),
                grace,
                Optional.of(ConnectorMaterializedViewDefinition.WhenStaleBehavior.FAIL)
                        .filter(_ -> failsWhenStale),
                view.getComment(),
                view.getOwner(),
                view.getPath());
    }

    /** Checks the rights to insert and to delete rows. */
    public static void checkCanRewrite(ConnectorAccessControl access, SchemaTableName table) {
        access.checkCanInsertIntoTable(null, table, Optional.empty());
        access.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    public static Set<ConnectorCapabilities> capabilities() {
        return Set.of(
                ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT,
                ConnectorCapabilities.MATERIALIZED_VIEW_GRACE_PERIOD,
                ConnectorCapabilities.MATERIALIZED_VIEW_WHEN_STALE_BEHAVIOR);
    }
}
