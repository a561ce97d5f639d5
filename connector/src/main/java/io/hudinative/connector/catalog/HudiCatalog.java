/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Turns names into locations. All else about a table comes from the table itself. */
public interface HudiCatalog {
    List<String> listSchemas(ConnectorSession session);

    List<SchemaTableName> listTables(ConnectorSession session, String schema);

    /**
     * Empty if there is no such table.
     *
     * @param opener reads the table at a location, or gives nothing if none is there. A catalog may try several
     */
    <T> Optional<T> open(ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener);
}
