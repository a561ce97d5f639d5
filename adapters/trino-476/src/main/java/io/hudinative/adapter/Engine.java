/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import com.google.common.collect.ImmutableList;
import com.google.inject.Module;
import io.airlift.bootstrap.Bootstrap;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.plugin.hive.NodeVersion;
import io.trino.plugin.hive.metastore.HiveMetastoreModule;
import io.trino.spi.Node;
import io.trino.spi.NodeManager;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeManager;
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
        NodeManager nodes = context.getNodeManager();
        Module services = binder -> {
            binder.bind(CatalogName.class).toInstance(new CatalogName(catalog));
            binder.bind(NodeManager.class).toInstance(nodes);
            binder.bind(Node.class).toInstance(nodes.getCurrentNode());
            binder.bind(NodeVersion.class)
                    .toInstance(new NodeVersion(nodes.getCurrentNode().getVersion()));
            binder.bind(OpenTelemetry.class).toInstance(context.getOpenTelemetry());
            binder.bind(Tracer.class).toInstance(context.getTracer());
            binder.bind(TypeManager.class).toInstance(context.getTypeManager());
        };
        Module files = new FileSystemModule(catalog, nodes, context.getOpenTelemetry(), false);
        return new Bootstrap(ImmutableList.<Module>builder()
                        .add(services, files)
                        .addAll(modules)
                        .build())
                .setRequiredConfigurationProperties(OldSpellings.of(config));
    }

    public static Module metastoreModule() {
        return new HiveMetastoreModule(Optional.empty());
    }

    public static void checkCanSelect(ConnectorAccessControl access, SchemaTableName table, Set<String> columns) {
        access.checkCanSelectFromColumns(null, table, columns);
    }

    /** Lists a folder. These releases cannot start a listing at a name, so earlier files are listed too. */
    public static FileIterator listFilesFrom(TrinoFileSystem files, Location folder, String start) throws IOException {
        return files.listFiles(folder);
    }

    public static Optional<String> comment(ColumnMetadata column) {
        return Optional.ofNullable(column.getComment());
    }

    public static boolean failsWhenStale(ConnectorMaterializedViewDefinition view) {
        return false;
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
                view.getComment(),
                view.getOwner(),
                view.getPath());
    }

    /** Checks the rights to insert and to delete rows. */
    public static void checkCanRewrite(ConnectorAccessControl access, SchemaTableName table) {
        access.checkCanInsertIntoTable(null, table);
        access.checkCanDeleteFromTable(null, table);
    }

    public static Set<ConnectorCapabilities> capabilities() {
        return Set.of(
                ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT, ConnectorCapabilities.MATERIALIZED_VIEW_GRACE_PERIOD);
    }
}
