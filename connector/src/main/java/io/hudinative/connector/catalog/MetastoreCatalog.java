/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.inject.Inject;
import io.hudinative.connector.config.BundledConfig;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.TrinoViewHiveMetastore;
import io.trino.plugin.hive.util.HiveUtil;
import io.trino.spi.Node;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The tables and Trino views of a Hive metastore or of Glue. */
public final class MetastoreCatalog implements HudiCatalog {
    private final Function<ConnectorIdentity, HiveMetastore> metastores;
    private final long transactionCacheSize;
    private final String version;

    @Inject
    public MetastoreCatalog(HiveMetastoreFactory factory, BundledConfig config, Node node) {
        this(
                identity -> factory.createMetastore(Optional.of(identity)),
                config.getPerTransactionMetastoreCacheMaximumSize(),
                node.getVersion());
    }

    MetastoreCatalog(Function<ConnectorIdentity, HiveMetastore> metastores, long transactionCacheSize, String version) {
        this.metastores = metastores;
        this.transactionCacheSize = transactionCacheSize;
        this.version = version;
    }

    /**
     * Caches the metastore's answers, because the engine asks about each name several times: whether it is a view,
     * whether it is redirected, and which table it is.
     */
    @Override
    public HudiCatalog forTransaction() {
        Map<String, HiveMetastore> byUser = new ConcurrentHashMap<>();
        return new MetastoreCatalog(
                identity -> byUser.computeIfAbsent(
                        identity.getUser(),
                        _ -> CachingHiveMetastore.createPerTransactionCache(
                                metastores.apply(identity), transactionCacheSize)),
                transactionCacheSize,
                version);
    }

    @Override
    public List<String> listSchemas(ConnectorSession session) {
        return metastore(session).getAllDatabases().stream()
                .filter(schema -> !HiveUtil.isHiveSystemSchema(schema))
                .toList();
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema) {
        return HiveUtil.isHiveSystemSchema(schema)
                ? Map.of()
                : metastore(session).getTables(schema).stream()
                        .collect(toImmutableMap(
                                TableInfo::tableName,
                                table -> table.extendedRelationType().toRelationType(),
                                (first, _) -> first));
    }

    @Override
    public <T> Optional<T> open(
            ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener) {
        return table(session, name).map(table -> {
            CatalogTable entry = MetastoreEntries.read(name, table);
            return opener.apply(entry)
                    .orElseThrow(() -> StorageErrors.missing(entry.location(), TableProperties.PATH, null));
        });
    }

    @Override
    public Optional<String> redirection(ConnectorSession session, SchemaTableName name) {
        return HudiSessionProperties.hiveCatalog(session)
                .filter(_ -> table(session, name)
                        .filter(table -> !MetastoreEntries.isHudi(table)
                                && !table.getTableType().endsWith("_VIEW"))
                        .isPresent());
    }

    @Override
    public Optional<ConnectorViewDefinition> view(ConnectorSession session, SchemaTableName name) {
        return table(session, name).flatMap(_ -> views(session).getView(name));
    }

    @Override
    public ViewStore viewStore(ConnectorSession session) {
        return new MetastoreViews(session, metastore(session), views(session));
    }

    private TrinoViewHiveMetastore views(ConnectorSession session) {
        return new TrinoViewHiveMetastore(metastore(session), false, version, "Trino Hudi connector");
    }

    /**
     * Returns the entry of exactly this name. A Hive metastore trims names, so it would answer {@code "trips "} with
     * the table {@code trips}, and the access rules for {@code trips} would not apply.
     */
    Optional<Table> table(ConnectorSession session, SchemaTableName name) {
        return HiveUtil.isHiveSystemSchema(name.getSchemaName())
                ? Optional.empty()
                : metastore(session)
                        .getTable(name.getSchemaName(), name.getTableName())
                        .filter(table -> table.getSchemaTableName().equals(name));
    }

    HiveMetastore metastore(ConnectorSession session) {
        return metastores.apply(session.getIdentity());
    }

    @Override
    public boolean mayBeTable(ConnectorSession session, SchemaTableName name) {
        return table(session, name).filter(MetastoreEntries::isHudi).isPresent();
    }
}
