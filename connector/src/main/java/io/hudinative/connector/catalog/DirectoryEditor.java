/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

import com.google.common.base.CharMatcher;
import com.google.inject.Inject;
import io.hudinative.commit.write.TableFolder;
import io.hudinative.connector.config.CatalogConfig;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Edits a warehouse, whose folders are all that there is to its catalog. */
public class DirectoryEditor implements CatalogEditor {
    // An object store has no empty folders, so this file keeps a schema without tables in being.
    private static final String SCHEMA_MARKER = ".hudi-schema";

    private final TableOpener opener;
    private final Location warehouse;

    @Inject
    public DirectoryEditor(TableOpener opener, CatalogConfig config) {
        this.opener = opener;
        this.warehouse = config.getWarehouse().orElseThrow();
    }

    @Override
    public void createSchema(
            ConnectorSession session, String schema, Optional<Location> location, TrinoPrincipal owner) {
        checkName(schema);
        checkAt(warehouse.appendPath(schema), location, "schema");
        if (!WarehouseFolders.schemaOf(schema).equals(schema)
                || folders(session).isTable(schema)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The folder %s cannot be a schema of that name, as it ends with .db or is a table"
                            .formatted(schema));
        }
        files(session, warehouse).put(schema + "/" + SCHEMA_MARKER, new byte[0]);
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema) {
        for (String folder : folders(session).schemaFolders(schema)) {
            TableStorage storage = access(session, warehouse.appendPath(folder)).storage();
            Stream<String> unknown = Stream.concat(
                            storage.listFolderNames("").stream(),
                            storage.list("").stream()
                                    .filter(file -> file.folder().isEmpty())
                                    .map(StoredFile::name))
                    .filter(name -> !name.equals(SCHEMA_MARKER))
                    .filter(name -> storage.listFolderNames("").stream().noneMatch(name::equals)
                            || !TableFolder.isFree(
                                    access(session, warehouse.appendPath(folder).appendPath(name))
                                            .storage()));
            unknown.findFirst().ifPresent(name -> {
                throw new TrinoException(
                        SCHEMA_NOT_EMPTY, "Cannot drop schema %s, as its folder also holds %s".formatted(schema, name));
            });
            files(session, warehouse).deleteFolder(folder);
        }
    }

    @Override
    public Optional<String> schemaLocation(ConnectorSession session, String schema) {
        return Optional.empty();
    }

    @Override
    public Location locate(ConnectorSession session, SchemaTableName name, Optional<Location> requested) {
        checkName(name.getTableName());
        WarehouseFolders folders = folders(session);
        String schema = folders.folderForNew(name.getSchemaName());
        if (DirectoryViews.names(folders, name.getSchemaName()).contains(name.getTableName())) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "View already exists: " + name);
        }
        // SHOW CREATE TABLE prints any folder that has the table's name, such as one with capitals.
        Optional<Location> named = requested.filter(location -> Locations.relativize(warehouse, location)
                .filter(path -> List.of(
                                schema + "/" + name.getTableName(),
                                name.getSchemaName().equals(WarehouseFolders.DEFAULT_SCHEMA)
                                        ? name.getTableName()
                                        : "/")
                        .stream()
                        .anyMatch(usual ->
                                usual.equalsIgnoreCase(path) && (!path.contains("/") || path.startsWith(schema + "/"))))
                .isPresent());
        return named.orElseGet(
                () -> checkAt(warehouse.appendPath(schema).appendPath(name.getTableName()), requested, "table"));
    }

    private static Location checkAt(Location only, Optional<Location> requested, String kind) {
        if (requested.isPresent()
                && !Locations.relativize(only, requested.get()).equals(Optional.of(""))) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "A directory catalog finds a %s by its folder, so its location can only be %s. Leave the location out"
                            .formatted(kind, only));
        }
        return only;
    }

    /** Some stores take a name with a final dot or space for another, and Hadoop takes a colon for the end of a scheme. */
    static void checkName(String name) {
        if (!WarehouseFolders.isFolderName(name)
                || CharMatcher.anyOf("$:?#%").matchesAnyOf(name)
                || name.endsWith(".")
                || !name.strip().equals(name)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "'%s' cannot be the name of a folder. A name has at most 255 bytes, none of / \\ $ : ? # %%, and no dot or space at either end"
                            .formatted(name));
        }
    }

    private WarehouseFolders folders(ConnectorSession session) {
        return new WarehouseFolders(access(session, warehouse));
    }

    @Override
    public boolean namesFolders() {
        return true;
    }

    @Override
    public void record(ConnectorSession session, Entry entry, boolean replace) {}

    @Override
    public void recordColumns(ConnectorSession session, Entry entry, Map<String, String> columnComments) {}

    /** A name here is that of a folder, and so never comes to mean another one. */
    @Override
    public boolean isAt(ConnectorSession session, SchemaTableName name, Location location) {
        return true;
    }

    @Override
    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment) {}

    @Override
    public void rename(ConnectorSession session, SchemaTableName name, SchemaTableName newName) {}

    @Override
    public void forget(ConnectorSession session, SchemaTableName name) {}

    @Override
    public boolean owns(ConnectorSession session, SchemaTableName name) {
        return true;
    }

    private TableAccess access(ConnectorSession session, Location location) {
        return opener.access(session, opener.primary(location), Optional.empty());
    }

    private WritableStorage files(ConnectorSession session, Location location) {
        return opener.writableStorage(session, opener.primary(location));
    }
}
