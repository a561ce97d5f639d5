/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;
import static java.util.function.Predicate.not;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.hudinative.format.storage.Locations;
import io.trino.filesystem.Location;
import io.trino.metastore.Column;
import io.trino.metastore.Database;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.security.TrinoPrincipal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Edits a Hive metastore or Glue. */
public class MetastoreEditor implements CatalogEditor {
    private final HiveMetastoreFactory metastores;

    @Inject
    public MetastoreEditor(HiveMetastoreFactory metastores) {
        this.metastores = metastores;
    }

    @Override
    public void createSchema(
            ConnectorSession session, String schema, Optional<Location> location, TrinoPrincipal owner) {
        metastore(session)
                .createDatabase(Database.builder()
                        .setDatabaseName(schema)
                        .setLocation(location.map(Location::toString))
                        .setOwnerType(Optional.of(owner.getType()))
                        .setOwnerName(Optional.of(owner.getName()))
                        .build());
    }

    /** The schema's folder stays, as it may hold the files of tables that the metastore does not own. */
    @Override
    public void dropSchema(ConnectorSession session, String schema) {
        metastore(session).dropDatabase(schema, false);
    }

    @Override
    public Optional<String> schemaLocation(ConnectorSession session, String schema) {
        return metastore(session)
                .getDatabase(schema)
                .orElseThrow(() -> new SchemaNotFoundException(schema))
                .getLocation();
    }

    /** The folder's name has a random part, so that a table can be renamed, and another created under its old name. */
    @Override
    public Location locate(ConnectorSession session, SchemaTableName name, Optional<Location> requested) {
        checkName(name);
        Optional<String> schema = schemaLocation(session, name.getSchemaName());
        return requested.orElseGet(() -> Locations.parse(schema.filter(not(String::isEmpty))
                        .orElseThrow(() -> new TrinoException(
                                INVALID_TABLE_PROPERTY,
                                "Schema %s has no location, so the table needs the property location"
                                        .formatted(name.getSchemaName()))))
                .appendPath("%s-%s"
                        .formatted(
                                name.getTableName().replaceAll("\\W", "_"),
                                UUID.randomUUID().toString().replace("-", ""))));
    }

    static void checkName(SchemaTableName name) {
        if (!TableRegistration.isPlainName(name.getTableName())) {
            throw new TrinoException(
                    NOT_SUPPORTED, "A table's name must hold no slash, dot, dollar sign or control character");
        }
    }

    @Override
    public boolean namesFolders() {
        return false;
    }

    @Override
    public void record(ConnectorSession session, Entry entry, boolean replace) {
        if (!replace) {
            metastore(session)
                    .createTable(MetastoreEntries.of(entry, session.getUser()), PrincipalPrivileges.NO_PRIVILEGES);
            return;
        }
        List<SchemaTableName> others = syncedNames(session, entry.name());
        replace(session, table(session, entry.name()), MetastoreEntries.of(entry, session.getUser()));
        for (SchemaTableName synced : others) {
            try {
                Table old = table(session, synced);
                replace(session, old, MetastoreEntries.synced(entry, old));
            } catch (RuntimeException e) {
                throw new TrinoException(
                        HUDI_WRITE_FAILED,
                        "Table %s is replaced, but its other names %s may still show the old table. Drop them, and Hive sync registers them anew. %s"
                                .formatted(entry.name(), others, e.getMessage()),
                        e);
            }
        }
    }

    private void replace(ConnectorSession session, Table old, Table fresh) {
        SchemaTableName name = old.getSchemaTableName();
        Table updated = Table.builder(fresh).setOwner(old.getOwner()).build();
        if (names(updated.getPartitionColumns()).equals(names(old.getPartitionColumns()))
                && !hasPartitions(session, old)) {
            alter(session, old, updated);
            return;
        }
        // A Hive metastore does not let an entry's partition columns change, and registered partitions would go on
        // pointing at the old table's folders.
        try {
            forget(session, name);
            metastore(session).createTable(updated, PrincipalPrivileges.NO_PRIVILEGES);
        } catch (RuntimeException e) {
            try {
                if (metastore(session)
                        .getTable(old.getDatabaseName(), old.getTableName())
                        .isEmpty()) {
                    metastore(session).createTable(old, PrincipalPrivileges.NO_PRIVILEGES);
                }
            } catch (RuntimeException again) {
                e.addSuppressed(again);
                throw new TrinoException(
                        HUDI_WRITE_FAILED,
                        "The metastore failed, and may have no entry of table %s now. If so, run register_table with %s"
                                .formatted(
                                        name, MetastoreEntries.read(name, old).location()),
                        e);
            }
            throw e;
        }
    }

    private boolean hasPartitions(ConnectorSession session, Table table) {
        return !table.getPartitionColumns().isEmpty()
                && metastore(session)
                        .getPartitionNamesByFilter(
                                table.getDatabaseName(),
                                table.getTableName(),
                                names(table.getPartitionColumns()),
                                TupleDomain.all())
                        .filter(not(List::isEmpty))
                        .isPresent();
    }

    @Override
    public void recordColumns(ConnectorSession session, Entry entry, Map<String, String> columnComments) {
        if (isAt(session, entry.name(), entry.location())) {
            Table fresh = MetastoreEntries.of(entry, session.getUser());
            Stream.concat(Stream.of(entry.name()), syncedNames(session, entry.name()).stream())
                    .forEach(name -> recordColumns(session, table(session, name), fresh, columnComments));
        }
    }

    /** The rest of the entry stays, as Hive sync may have given it other partition columns than the table's own. */
    private void recordColumns(ConnectorSession session, Table old, Table fresh, Map<String, String> columnComments) {
        Map<String, String> parameters = new HashMap<>(old.getParameters());
        parameters.keySet().removeIf(MetastoreEntries::describesColumns);
        parameters.putAll(Maps.filterKeys(fresh.getParameters(), MetastoreEntries::describesColumns));
        List<String> inPath = names(old.getPartitionColumns());
        Function<Column, Column> commented = column -> new Column(
                column.getName(),
                column.getType(),
                Optional.ofNullable(columnComments.get(column.getName().toLowerCase(ENGLISH))),
                column.getProperties());
        alter(
                session,
                old,
                Table.builder(old)
                        .setDataColumns(
                                Stream.concat(fresh.getDataColumns().stream(), fresh.getPartitionColumns().stream())
                                        .filter(column -> !inPath.contains(
                                                column.getName().toLowerCase(ENGLISH)))
                                        .map(commented)
                                        .toList())
                        .setPartitionColumns(old.getPartitionColumns().stream()
                                .map(commented)
                                .toList())
                        .setParameters(parameters)
                        .build());
    }

    @Override
    public void recordSharing(ConnectorSession session, SchemaTableName name, Map<String, String> options) {
        Stream.concat(Stream.of(name), syncedNames(session, name).stream())
                .map(each -> table(session, each))
                .filter(old -> !old.getParameters().entrySet().containsAll(options.entrySet()))
                .forEach(old -> {
                    Table.Builder updated = Table.builder(old);
                    options.forEach(updated::setParameter);
                    store(session, updated.build());
                });
    }

    /**
     * By default, a Hive metastore refuses to give a column's position another type, as dropping a column does to those
     * after it. Hudi finds columns by name, so the entry can lose the columns from that position on, and then get the new
     * ones. Spark's writes would fail on outdated columns, because they end with a Hive sync.
     */
    private void alter(ConnectorSession session, Table old, Table updated) {
        List<Column> columns = updated.getDataColumns();
        int shared = Math.min(old.getDataColumns().size(), columns.size());
        IntStream.range(0, shared)
                .filter(position -> !old.getDataColumns()
                        .get(position)
                        .getType()
                        .equals(columns.get(position).getType()))
                .findFirst()
                .ifPresent(position -> store(
                        session,
                        Table.builder(updated)
                                .setDataColumns(columns.subList(0, position))
                                .build()));
        store(session, updated);
    }

    private void store(ConnectorSession session, Table table) {
        metastore(session)
                .replaceTable(
                        table.getDatabaseName(),
                        table.getTableName(),
                        table,
                        PrincipalPrivileges.NO_PRIVILEGES,
                        Map.of());
    }

    private static List<String> names(List<Column> columns) {
        return Lists.transform(columns, column -> column.getName().toLowerCase(ENGLISH));
    }

    @Override
    public boolean isAt(ConnectorSession session, SchemaTableName name, Location location) {
        return metastore(session)
                .getTable(name.getSchemaName(), name.getTableName())
                .filter(MetastoreEntries::isHudi)
                .filter(table -> MetastoreEntries.read(name, table).location().equals(location))
                .isPresent();
    }

    @Override
    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment) {
        metastore(session).commentTable(name.getSchemaName(), name.getTableName(), comment);
    }

    @Override
    public void rename(ConnectorSession session, SchemaTableName name, SchemaTableName newName) {
        checkName(newName);
        List<SchemaTableName> synced = syncedNames(session, name);
        if (!synced.isEmpty()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot rename %s while the table also has the names %s. Drop its _ro and _rt names first, which deletes no file"
                            .formatted(name, synced));
        }
        Table table = table(session, name);
        // Hive 4 stores a managed table that is not transactional as an external one, and still moves its folder.
        if (table.getTableType().equals("MANAGED_TABLE")
                || Boolean.parseBoolean(table.getParameters().get("TRANSLATED_TO_EXTERNAL"))) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot rename %s, as the metastore would move the folder of a managed table without taking its lock"
                            .formatted(name));
        }
        metastore(session)
                .renameTable(
                        name.getSchemaName(), name.getTableName(), newName.getSchemaName(), newName.getTableName());
    }

    @Override
    public void forget(ConnectorSession session, SchemaTableName name) {
        metastore(session).dropTable(name.getSchemaName(), name.getTableName(), false);
    }

    @Override
    public boolean owns(ConnectorSession session, SchemaTableName name) {
        Table table = table(session, name);
        return table.getTableType().equals("MANAGED_TABLE")
                || Boolean.parseBoolean(table.getParameters().get(MetastoreEntries.PURGE));
    }

    @Override
    public List<SchemaTableName> syncedNames(ConnectorSession session, SchemaTableName name) {
        Location location = MetastoreEntries.read(name, table(session, name)).location();
        String bare = name.getTableName().replaceFirst("(?<=.)_r[ot]$", "");
        return Stream.of(bare, bare + "_ro", bare + "_rt", name.getTableName() + "_ro", name.getTableName() + "_rt")
                .distinct()
                .map(other -> new SchemaTableName(name.getSchemaName(), other))
                .filter(other -> !other.equals(name) && isAt(session, other, location))
                .toList();
    }

    private Table table(ConnectorSession session, SchemaTableName name) {
        return metastore(session)
                .getTable(name.getSchemaName(), name.getTableName())
                .orElseThrow(() -> new TableNotFoundException(name));
    }

    private HiveMetastore metastore(ConnectorSession session) {
        return metastores.createMetastore(Optional.of(session.getIdentity()));
    }
}
