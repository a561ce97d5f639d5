/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.hudinative.connector.config.CatalogConfig;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.metadata.snapshot.StagedProperties;
import io.hudinative.writer.table.TableOptions;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds tables by their folders below a warehouse, as {@link WarehouseFolders} names them. */
public final class DirectoryCatalog implements HudiCatalog {
    private static final Logger log = Logger.get(DirectoryCatalog.class);

    private final TableOpener tables;
    private final Location warehouse;

    @Inject
    public DirectoryCatalog(TableOpener tables, CatalogConfig config) {
        this.tables = tables;
        this.warehouse = config.getWarehouse().orElseThrow();
    }

    /**
     * Lists the schemas. An empty warehouse gives only a warning, as clients list all of a server's catalogs at once.
     */
    @Override
    public List<String> listSchemas(ConnectorSession session) {
        List<String> schemas = browse(session, WarehouseFolders::schemas);
        if (schemas.isEmpty()) {
            browse(session, WarehouseFolders::whyEmpty).ifPresent(fault -> log.warn("%s", fault));
        }
        return schemas;
    }

    /**
     * Whether the schema exists. The engine asks this in order to word its "not found" error, so a more helpful error
     * is thrown here where the cause is known, such as a wrong warehouse location.
     */
    @Override
    public boolean schemaExists(ConnectorSession session, String schema) {
        if (browse(session, folders -> folders.hasSchema(schema))) {
            return true;
        }
        String withoutSuffix = WarehouseFolders.schemaOf(schema);
        if (!withoutSuffix.equals(schema) && browse(session, folders -> folders.hasSchema(withoutSuffix))) {
            throw new TrinoException(
                    StandardErrorCode.SCHEMA_NOT_FOUND,
                    "Schema '%s' does not exist. The tables of a folder of that name are in the schema '%s'"
                            .formatted(schema, withoutSuffix));
        }
        // A warehouse that takes writes begins empty, and CREATE SCHEMA asks this too.
        browse(session, WarehouseFolders::whyEmpty)
                .filter(_ -> !tables.writable())
                .ifPresent(fault -> {
                    throw new TrinoException(
                            StandardErrorCode.SCHEMA_NOT_FOUND,
                            "Schema '%s' does not exist. %s".formatted(schema, fault));
                });
        return false;
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema) {
        ListMultimap<SchemaTableName, String> paths = Multimaps.index(
                tablePaths(session, schema, _ -> true),
                path -> new SchemaTableName(schema, WarehouseFolders.tableName(path)));
        paths.asMap().forEach((name, folders) -> {
            if (folders.size() > 1) {
                log.warn("%s", ambiguity(name, folders));
            }
        });
        Map<SchemaTableName, RelationType> relations =
                new LinkedHashMap<>(Maps.toMap(paths.keySet(), _ -> RelationType.TABLE));
        browse(session, folders -> DirectoryViews.names(folders, schema))
                .forEach(view -> relations.putIfAbsent(new SchemaTableName(schema, view), RelationType.VIEW));
        return relations;
    }

    @Override
    public boolean findsTablesFirst() {
        return true;
    }

    @Override
    public Optional<ConnectorViewDefinition> view(ConnectorSession session, SchemaTableName name) {
        return browse(session, folders -> DirectoryViews.read(folders, name));
    }

    @Override
    public ViewStore viewStore(ConnectorSession session) {
        tables.checkWritable("changing views");
        Location primary = tables.primary(warehouse);
        return new DirectoryViews(
                new WarehouseFolders(tables.access(session, primary, Optional.empty())),
                tables.writableStorage(session, primary));
    }

    @Override
    public <T> Optional<T> open(
            ConnectorSession session, SchemaTableName name, Function<CatalogTable, Optional<T>> opener) {
        if (!WarehouseFolders.isFolderName(name.getSchemaName())
                || !WarehouseFolders.isFolderName(name.getTableName())) {
            return Optional.empty();
        }
        Function<String, Optional<T>> openAt =
                path -> opener.apply(CatalogTable.ofFolder(name, warehouse.appendPath(path)));
        List<String> usual = new ArrayList<>(WarehouseFolders.usualPaths(name));
        if (!WarehouseFolders.isPlain(name)) {
            usual.retainAll(tablePaths(session, name.getSchemaName(), usual::contains));
        }
        List<Supplier<Optional<T>>> attempts = new ArrayList<>();
        usual.forEach(path -> attempts.add(() -> openAt.apply(path)));
        // Trino's names are in lower case. A folder with capitals can only be found by a listing, so that comes last.
        attempts.add(() -> {
            List<String> others = tablePaths(
                    session,
                    name.getSchemaName(),
                    path -> !usual.contains(path)
                            && WarehouseFolders.tableName(path).equals(name.getTableName()));
            if (others.size() > 1) {
                throw new TrinoException(StandardErrorCode.AMBIGUOUS_NAME, ambiguity(name, others));
            }
            return others.stream().findFirst().flatMap(openAt);
        });
        TrinoException outage = null;
        for (Supplier<Optional<T>> attempt : attempts) {
            try {
                Optional<T> found = attempt.get();
                if (found.isPresent()) {
                    return found;
                }
            } catch (TrinoException e) {
                // In a failover, a path that no replica has is an error. It is thrown only if no other path has the
                // table.
                outage = requireNonNullElse(outage, HUDI_REGION_UNAVAILABLE.orRethrow(e));
            }
        }
        if (outage != null) {
            throw outage;
        }
        return Optional.empty();
    }

    private static String ambiguity(SchemaTableName name, Collection<String> folders) {
        return "Table %s could be any of the folders %s. Rename all but one, as Trino's names are in lower case"
                .formatted(name, folders);
    }

    private List<String> tablePaths(ConnectorSession session, String schema, Predicate<String> wanted) {
        return tables.browse(
                session,
                warehouse,
                (root, dropped) -> new WarehouseFolders(root)
                        .tablePaths(schema, wanted.and(path -> !dropped.test(warehouse.appendPath(path)))));
    }

    private <T> T browse(ConnectorSession session, Function<WarehouseFolders, T> question) {
        return tables.browse(session, warehouse, (root, _) -> question.apply(new WarehouseFolders(root)));
    }

    @Override
    public Optional<Optional<String>> comment(ConnectorSession session, CatalogTable entry) {
        return tables.browse(session, entry.location(), (table, _) -> StagedProperties.readInEffect(table))
                .flatMap(properties -> Optional.of(TableOptions.comment(properties)));
    }
}
