/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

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
    /** Returns a view of the catalog for one transaction, which may cache its answers. */
    default HudiCatalog forTransaction() {
        return this;
    }

    List<String> listSchemas(ConnectorSession session);

    default boolean schemaExists(ConnectorSession session, String schema) {
        return listSchemas(session).contains(schema);
    }

    Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema);

    /**
     * Opens a table, or returns empty if there is no such table.
     *
     * @param opener reads the table at a location, and returns empty if none is there. A catalog may try several
     *     locations
     */
    <T> Optional<T> open(ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener);

    /** Returns a table's comment, if it has one, without taking a snapshot. The outer result is empty if no table is there. */
    default Optional<Optional<String>> comment(ConnectorSession session, CatalogTable entry) {
        return Optional.of(entry.comment());
    }

    /** Returns false for a name that the catalog knows as a view, or as a table of another format. */
    default boolean mayBeTable(ConnectorSession session, SchemaTableName name) {
        return true;
    }

    /** Returns the catalog to which a table of another format is redirected. */
    default Optional<String> redirection(ConnectorSession session, SchemaTableName name) {
        return Optional.empty();
    }

    default Optional<ConnectorViewDefinition> view(ConnectorSession session, SchemaTableName name) {
        return Optional.empty();
    }

    /** Returns the store in which views are created, changed and dropped. */
    ViewStore viewStore(ConnectorSession session);

    /** Whether a name is looked up as a table first, and as a view only if no table has it. That spares each table's query a request. */
    default boolean findsTablesFirst() {
        return false;
    }
}
