/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.trino.plugin.hive.TrinoViewHiveMetastore;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Turns names into locations. All else about a table comes from the table itself. */
public interface HudiCatalog {
    /** The same catalog, which may remember its answers. */
    default HudiCatalog forTransaction() {
        return this;
    }

    List<String> listSchemas(ConnectorSession session);

    default boolean schemaExists(ConnectorSession session, String schema) {
        return listSchemas(session).contains(schema);
    }

    Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema);

    /**
     * Empty if there is no such table.
     *
     * @param opener reads the table at a location, or gives nothing if none is there. A catalog may try several
     */
    <T> Optional<T> open(ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener);

    /** The catalog that reads this table, if that is another. */
    default Optional<String> redirection(ConnectorSession session, SchemaTableName name) {
        return Optional.empty();
    }

    default Optional<ConnectorViewDefinition> view(ConnectorSession session, SchemaTableName name) {
        return Optional.empty();
    }

    /** For changing views. */
    default TrinoViewHiveMetastore viewStore(ConnectorSession session) {
        throw new TrinoException(NOT_SUPPORTED, "Views need a metastore, and this catalog is a directory");
    }
}
