/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import io.airlift.json.JsonCodec;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.WritableStorage;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.ViewNotFoundException;
import java.util.List;
import java.util.Optional;

/** Keeps each view of a warehouse in a file, {@code <schema>/.views/<name>.json}. */
record DirectoryViews(WarehouseFolders folders, WritableStorage files) implements ViewStore {
    static final String FOLDER = ".views";

    private static final int VERSION = 1;
    private static final String EXTENSION = ".json";
    private static final JsonCodec<Stored> CODEC = JsonCodec.jsonCodec(Stored.class);

    public record Stored(int version, ConnectorViewDefinition view) {}

    static List<String> names(WarehouseFolders folders, String schema) {
        return folders.schemaFolders(schema).stream()
                .flatMap(folder -> WarehouseFolders.unlessDenied(
                        () -> folders.root().storage().list(folder + "/" + FOLDER), List.<StoredFile>of())
                        .stream())
                .map(StoredFile::name)
                .filter(name -> name.endsWith(EXTENSION)
                        && WarehouseFolders.isFolderName(name)
                        && name.equals(name.toLowerCase(ENGLISH)))
                .map(name -> name.substring(0, name.length() - EXTENSION.length()))
                .toList();
    }

    static Optional<ConnectorViewDefinition> read(WarehouseFolders folders, SchemaTableName name) {
        TableAccess root = folders.root();
        return find(folders, name)
                .flatMap(path -> root.storage()
                        .readCurrent(path)
                        .map(json -> root.parse(path, () -> {
                            checkFormat(
                                    Json.parse(json, JsonNode.class)
                                                    .path("version")
                                                    .asInt()
                                            == VERSION,
                                    "it is a view of a version that this release does not know");
                            try {
                                return CODEC.fromJson(json.getBytes()).view();
                            } catch (IllegalArgumentException e) {
                                throw new MalformedException("it does not describe a view", e);
                            }
                        })));
    }

    /** The name is compared with a listing, because storage may take two names for the same file. */
    private static Optional<String> find(WarehouseFolders folders, SchemaTableName name) {
        return folders.schemaFolders(name.getSchemaName()).stream()
                .flatMap(folder -> WarehouseFolders.unlessDenied(
                        () -> folders.root().storage().list(folder + "/" + FOLDER), List.<StoredFile>of())
                        .stream())
                .filter(file -> file.name().equals(name.getTableName() + EXTENSION))
                .map(StoredFile::path)
                .findFirst();
    }

    @Override
    public void create(SchemaTableName name, ConnectorViewDefinition view, boolean replace) {
        DirectoryEditor.checkName(name.getTableName());
        String path = find(folders, name)
                .orElseGet(() -> "%s/%s/%s%s"
                        .formatted(folders.folderForNew(name.getSchemaName()), FOLDER, name.getTableName(), EXTENSION));
        byte[] json = CODEC.toJsonBytes(new Stored(VERSION, view.isRunAsInvoker() ? view.withoutOwner() : view));
        // The drafts of a file that is being written lie in the storage's own folder, which must not be the warehouse
        // itself.
        WritableStorage folder = files.at(files.location().appendPath(new StoredFile(path, 0, 0).folder()));
        String file = name.getTableName() + EXTENSION;
        if (!folders.tablePaths(
                        name.getSchemaName(),
                        table -> WarehouseFolders.tableName(table).equals(name.getTableName()))
                .isEmpty()) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: " + name);
        }
        if (replace) {
            folder.replace(file, json);
        } else if (!folder.createIfAbsent(file, json)) {
            throw new TrinoException(StandardErrorCode.ALREADY_EXISTS, "View already exists: " + name);
        }
    }

    @Override
    public void drop(SchemaTableName name) {
        files.delete(find(folders, name).orElseThrow(() -> new ViewNotFoundException(name)));
    }

    @Override
    public void rename(SchemaTableName name, SchemaTableName newName) {
        create(newName, get(name), false);
        drop(name);
    }

    @Override
    public void setComment(SchemaTableName name, Optional<String> comment) {
        ConnectorViewDefinition view = get(name);
        create(name, with(view, view.getColumns(), comment), true);
    }

    @Override
    public void setColumnComment(SchemaTableName name, String column, Optional<String> comment) {
        ConnectorViewDefinition view = get(name);
        create(
                name,
                with(
                        view,
                        view.getColumns().stream()
                                .map(old -> old.getName().equalsIgnoreCase(column)
                                        ? new ConnectorViewDefinition.ViewColumn(old.getName(), old.getType(), comment)
                                        : old)
                                .toList(),
                        view.getComment()),
                true);
    }

    private ConnectorViewDefinition get(SchemaTableName name) {
        return read(folders, name).orElseThrow(() -> new ViewNotFoundException(name));
    }

    private static ConnectorViewDefinition with(
            ConnectorViewDefinition view, List<ConnectorViewDefinition.ViewColumn> columns, Optional<String> comment) {
        return new ConnectorViewDefinition(
                view.getOriginalSql(),
                view.getCatalog(),
                view.getSchema(),
                columns,
                comment,
                view.getOwner(),
                view.isRunAsInvoker(),
                view.getPath());
    }
}
