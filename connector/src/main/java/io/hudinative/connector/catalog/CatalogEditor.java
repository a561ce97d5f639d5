/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import io.hudinative.metadata.table.TableDefinition;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Changes which schemas and tables a catalog has. The tables' own files are the caller's to write. */
public interface CatalogEditor {
    void createSchema(ConnectorSession session, String schema, Optional<Location> location, TrinoPrincipal owner);

    /** Drops a schema that has no tables. */
    void dropSchema(ConnectorSession session, String schema);

    /** Returns a schema's folder, if that is a matter of choice. */
    Optional<String> schemaLocation(ConnectorSession session, String schema);

    /** Returns the folder of a table that is to be created. */
    Location locate(ConnectorSession session, SchemaTableName name, Optional<Location> requested);

    /** Whether a table is known by its folder alone. It is then renamed by moving that, and keeps its comment in hoodie.properties. */
    boolean namesFolders();

    /** Records a new table. With {@code replace}, it takes the place of the table that has its name, also under that table's synced names. */
    void record(ConnectorSession session, Entry entry, boolean replace);

    /**
     * Records that a commit has changed a table's columns, unless its name has come to mean another table.
     *
     * @param columnComments the comments that the catalog itself is to hold, by the columns' names in lower case
     */
    void recordColumns(ConnectorSession session, Entry entry, Map<String, String> columnComments);

    /**
     * Repeats the options under which the table is shared in its entries. Spark's ALTER TABLE looks for them there, and not
     * in hoodie.properties.
     */
    default void recordSharing(ConnectorSession session, SchemaTableName name, Map<String, String> options) {}

    /** Whether the name leads to the folder now. The transaction's own catalog would answer as it did at first. */
    boolean isAt(ConnectorSession session, SchemaTableName name, Location location);

    void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment);

    void rename(ConnectorSession session, SchemaTableName name, SchemaTableName newName);

    void forget(ConnectorSession session, SchemaTableName name);

    /** Whether {@code DROP TABLE} deletes the table's files. */
    boolean owns(ConnectorSession session, SchemaTableName name);

    /**
     * Returns the table's other names. Hudi's Hive sync registers a merge-on-read table {@code trips} as {@code trips_ro}
     * and {@code trips_rt} too, and all of these entries point at one folder.
     */
    default List<SchemaTableName> syncedNames(ConnectorSession session, SchemaTableName name) {
        return List.of();
    }

    /** @param sharing the options of {@link #recordSharing} */
    record Entry(
            SchemaTableName name,
            Location location,
            boolean mergeOnRead,
            TableDefinition definition,
            Optional<String> comment,
            Map<String, String> sharing,
            boolean owned) {}
}
