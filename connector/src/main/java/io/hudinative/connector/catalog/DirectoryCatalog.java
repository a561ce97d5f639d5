/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import com.google.inject.Inject;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.metadata.storage.TableStorage;
import io.hudinative.metadata.table.TableProperties;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Each {@code <schema>/<table>/.hoodie} below the warehouse is a table. */
public final class DirectoryCatalog implements HudiCatalog {
    private final TableOpener tables;
    private final Location warehouse;

    @Inject
    public DirectoryCatalog(TableOpener tables, CatalogConfig config) {
        this.tables = tables;
        this.warehouse = config.getWarehouse().orElseThrow();
    }

    @Override
    public List<String> listSchemas(ConnectorSession session) {
        return folders(storage(session), "")
                .map(name -> name.toLowerCase(ENGLISH))
                .distinct()
                .toList();
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, String schema) {
        TableStorage storage = storage(session);
        List<String> paths = tableFolders(storage, schema).toList();
        return tables
                .services()
                .parallel()
                .map(paths, path -> Optional.of(path).filter(_ -> isTable(storage, path)))
                .stream()
                .flatMap(Optional::stream)
                .map(path -> new SchemaTableName(schema, path.substring(path.indexOf('/') + 1)))
                .distinct()
                .toList();
    }

    @Override
    public <T> Optional<T> open(
            ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener) {
        if (!isFolderName(name.getSchemaName()) || !isFolderName(name.getTableName())) {
            return Optional.empty();
        }
        Function<String, Optional<T>> openAt =
                path -> opener.apply(new CatalogTable(name, warehouse.appendPath(path), false, Optional.empty()));
        // Trino's names are lower case. Only a folder that is not needs a listing.
        String exact = name.getSchemaName() + "/" + name.getTableName();
        return openAt.apply(exact).or(() -> {
            TableStorage storage = storage(session);
            List<String> others = tableFolders(storage, name.getSchemaName())
                    .filter(path -> path.toLowerCase(ENGLISH).equals(exact) && isTable(storage, path))
                    .toList();
            if (others.size() > 1) {
                throw new TrinoException(
                        StandardErrorCode.AMBIGUOUS_NAME,
                        "Table %s could be any of the folders %s. Rename all but one".formatted(name, others));
            }
            return others.stream().findFirst().flatMap(openAt);
        });
    }

    private static Stream<String> tableFolders(TableStorage storage, String schema) {
        return folders(storage, "")
                .filter(name -> name.toLowerCase(ENGLISH).equals(schema))
                .flatMap(folder -> folders(storage, folder).map(table -> folder + "/" + table));
    }

    private static Stream<String> folders(TableStorage storage, String parent) {
        return storage.listFolderNames(parent).stream().filter(DirectoryCatalog::isFolderName);
    }

    private static boolean isTable(TableStorage storage, String path) {
        return Stream.of("", ".backup")
                .anyMatch(suffix ->
                        storage.stat(path + "/" + TableProperties.PATH + suffix).isPresent());
    }

    /** A name is one folder, never a path. */
    private static boolean isFolderName(String name) {
        return !name.isEmpty()
                && name.getBytes(UTF_8).length <= 255
                && !name.startsWith(".")
                && CharMatcher.anyOf("/\\").or(CharMatcher.javaIsoControl()).matchesNoneOf(name);
    }

    private TableStorage storage(ConnectorSession session) {
        return tables.access(session, warehouse).storage();
    }
}
