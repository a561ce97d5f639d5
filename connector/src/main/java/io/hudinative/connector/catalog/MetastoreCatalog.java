/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.metadata.HudiErrorCode.HUDI_INVALID_METADATA;

import com.google.common.base.Strings;
import com.google.inject.Inject;
import io.hudinative.metadata.storage.Locations;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.table.TableProperties;
import io.trino.filesystem.Location;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Tables that Hudi's Hive sync or Spark SQL registered in a Hive metastore or in Glue. */
public final class MetastoreCatalog implements HudiCatalog {
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("information_schema", "sys");

    private final HiveMetastoreFactory metastores;

    @Inject
    public MetastoreCatalog(HiveMetastoreFactory metastores) {
        this.metastores = metastores;
    }

    @Override
    public List<String> listSchemas(ConnectorSession session) {
        return metastore(session).getAllDatabases().stream()
                .filter(schema -> !SYSTEM_SCHEMAS.contains(schema))
                .toList();
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, String schema) {
        return metastore(session).getTables(schema).stream()
                .map(TableInfo::tableName)
                .toList();
    }

    @Override
    public <T> Optional<T> open(
            ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener) {
        if (SYSTEM_SCHEMAS.contains(name.getSchemaName())) {
            return Optional.empty();
        }
        return metastore(session)
                .getTable(name.getSchemaName(), name.getTableName())
                .map(table -> {
                    CatalogTable entry = entry(name, table);
                    return opener.apply(entry)
                            .orElseThrow(() -> StorageErrors.missing(entry.location(), TableProperties.PATH, null));
                });
    }

    private static CatalogTable entry(SchemaTableName name, Table table) {
        String inputFormat =
                Strings.nullToEmpty(table.getStorage().getStorageFormat().getInputFormatNullable());
        boolean hudi = inputFormat.contains(".Hoodie")
                || "hudi".equalsIgnoreCase(table.getParameters().get("spark.sql.sources.provider"));
        if (!hudi || table.getStorage().getOptionalLocation().isEmpty()) {
            throw new TrinoException(StandardErrorCode.UNSUPPORTED_TABLE_TYPE, "Not a Hudi table: " + name);
        }
        // A name's suffix proves nothing: Hive sync can give the bare name to either view.
        boolean readOptimized =
                Boolean.parseBoolean(table.getStorage().getSerdeParameters().get("hoodie.query.as.ro.table"));
        return new CatalogTable(
                name,
                location(name, table),
                readOptimized,
                Optional.ofNullable(table.getParameters().get(Table.TABLE_COMMENT)),
                table.getParameters());
    }

    private static Location location(SchemaTableName name, Table table) {
        try {
            return Locations.parse(table.getStorage().getLocation());
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    HUDI_INVALID_METADATA,
                    "The metastore's location of table %s is not valid: %s".formatted(name, e.getMessage()),
                    e);
        }
    }

    private HiveMetastore metastore(ConnectorSession session) {
        return metastores.createMetastore(Optional.of(session.getIdentity()));
    }
}
