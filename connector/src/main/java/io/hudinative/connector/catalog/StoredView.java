/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.hudinative.adapter.Engine;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.type.TypeId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The definition of a materialized view. The view is a Hudi table of the same name, so that the same access rules
 * apply to both, and this is one of that table's properties.
 *
 * @param graceMillis for how long stale rows may be served, or empty for any time
 * @param failsWhenStale whether a query of the stale view fails, where it would otherwise run the view's own query
 */
public record StoredView(
        int version,
        String sql,
        Optional<String> catalog,
        Optional<String> schema,
        List<Column> columns,
        Optional<Long> graceMillis,
        boolean failsWhenStale,
        Optional<String> comment,
        Optional<String> owner,
        List<List<String>> path) {
    public static final String PROPERTY = "trino.materialized-view";

    private static final int VERSION = 1;

    public record Column(String name, String type, Optional<String> comment) {}

    public static StoredView of(ConnectorMaterializedViewDefinition view) {
        return new StoredView(
                VERSION,
                view.getOriginalSql(),
                view.getCatalog(),
                view.getSchema(),
                view.getColumns().stream()
                        .map(column ->
                                new Column(column.getName(), column.getType().getId(), column.getComment()))
                        .toList(),
                view.getGracePeriod().map(Duration::toMillis),
                Engine.failsWhenStale(view),
                view.getComment(),
                view.getOwner(),
                view.getPath().stream()
                        .map(entry -> List.of(entry.getCatalogName(), entry.getSchemaName()))
                        .toList());
    }

    public static Optional<StoredView> of(TableAccess table, TableProperties properties) {
        return properties
                .get(PROPERTY)
                .map(json -> table.parse(TableProperties.PATH, () -> {
                    StoredView view = Json.parse(utf8Slice(json), StoredView.class);
                    checkFormat(
                            view.version() == VERSION,
                            "it is a materialized view of a version that this release does not know");
                    return view;
                }));
    }

    public static Optional<StoredView> of(Snapshot table) {
        return of(table.table(), table.properties());
    }

    public String toJson() {
        return new String(Json.write(this), UTF_8);
    }

    /** Stands for what decides the view's rows. */
    public String fingerprint() {
        return Hashing.murmur3_128()
                .hashString(List.of(sql, catalog, schema, path).toString(), UTF_8)
                .toString();
    }

    public StoredView withComment(String column, Optional<String> text) {
        return new StoredView(
                version,
                sql,
                catalog,
                schema,
                columns.stream()
                        .map(old ->
                                old.name().equalsIgnoreCase(column) ? new Column(old.name(), old.type(), text) : old)
                        .toList(),
                graceMillis,
                failsWhenStale,
                comment,
                owner,
                path);
    }

    public ConnectorMaterializedViewDefinition define(CatalogSchemaTableName name) {
        return Engine.materializedView(
                new ConnectorViewDefinition(
                        sql,
                        catalog,
                        schema,
                        columns.stream()
                                .map(column -> new ConnectorViewDefinition.ViewColumn(
                                        column.name(), TypeId.of(column.type()), column.comment()))
                                .toList(),
                        comment,
                        owner,
                        false,
                        path.stream()
                                .map(entry -> new CatalogSchemaName(entry.getFirst(), entry.getLast()))
                                .toList()),
                name,
                graceMillis.map(Duration::ofMillis),
                failsWhenStale);
    }
}
