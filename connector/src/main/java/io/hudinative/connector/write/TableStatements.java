/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.commit.write.FolderMove;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.TableFolder;
import io.hudinative.connector.catalog.CatalogEditor;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.commit.SchemaCommit;
import io.hudinative.writer.schema.SchemaEdit;
import io.hudinative.writer.table.TableOptions;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries out one transaction's statements that change, drop and rename tables. */
public record TableStatements(
        ConnectorSession session, PinnedTables tables, TableWriters writers, CatalogEditor catalog) {
    /** Fails if the name no longer leads to the folder. The folder of an external table outlives a replace or a drop. */
    public void checkNamed(SchemaTableName name, Location location, ManagedTable table) {
        if (!catalog.isAt(session, name, location)) {
            throw table.conflict("the table was dropped, renamed or replaced");
        }
    }

    /** Dropping {@code trips_ro} or {@code trips_rt} keeps the files while another of the table's synced names remains. */
    public void drop(SchemaTableName name) {
        List<SchemaTableName> synced = catalog.syncedNames(session, name);
        if (!catalog.owns(session, name)
                || synced.stream().anyMatch(other -> !other.getTableName().startsWith(name.getTableName()))) {
            catalog.forget(session, name);
            return;
        }
        PinnedTables.PinnedTable table = tables.get(session, name);
        ManagedTable managed = writers.manage(session, table);
        checkNamed(name, table.entry().location(), managed);
        synced.forEach(other -> catalog.forget(session, other));
        catalog.forget(session, name);
        // A metastore has lost the table by now, so a cancel would only leave its files behind.
        if (catalog.namesFolders()) {
            tables.pending().cancellable(() -> new TableFolder(managed).delete());
        } else {
            new TableFolder(managed).delete();
        }
    }

    public void rename(SchemaTableName name, SchemaTableName newName) {
        if (catalog.namesFolders()) {
            PinnedTables.PinnedTable table = tables.get(session, name);
            ManagedTable managed = writers.manage(session, table);
            checkMovable(managed, "Cannot rename a table of a directory catalog");
            Location target = catalog.locate(session, newName, Optional.empty());
            ManagedTable moved =
                    writers.manage(session, target, table.snapshot().properties());
            tables.pending().cancellable(() -> new FolderMove(managed).renameTo(moved));
        }
        catalog.rename(session, name, newName);
    }

    static void checkMovable(ManagedTable table, String refusal) {
        if (!table.files().canMove() || table.files().isSymbolicLink()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    refusal
                            + ", as the folder %s cannot be moved in one step. Create another table, and drop this one"
                                    .formatted(table.files().location()));
        }
    }

    public void setComment(SchemaTableName name, Optional<String> comment) {
        if (catalog.namesFolders()) {
            changeProperties(name, values -> TableOptions.setComment(values, comment));
        }
        catalog.setComment(session, name, comment);
    }

    /** Sets options that say how the table is written and kept. An empty value removes an option. */
    public void setOptions(SchemaTableName name, Map<String, String> options) {
        TableOptions.checkSettable(options.keySet());
        options.keySet().stream().filter(TableOptions::isFixed).findFirst().ifPresent(key -> {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY, "The option %s cannot change once a table exists".formatted(key));
        });
        changeProperties(name, values -> {
            values.putAll(options);
            values.keySet().removeIf(key -> "".equals(options.get(key)));
            TableOptions.checkValues(new TableProperties(values));
        });
    }

    public void changeProperties(SchemaTableName name, Consumer<Map<String, String>> change) {
        ManagedTable managed = writers.manage(session, tables.get(session, name));
        try (LockedTable locked = tables.pending().cancellable(() -> Recovery.lock(managed))) {
            PropertiesFile.update(locked, change);
        }
    }

    /** @param order changes the declared order of the columns */
    public void alter(SchemaTableName name, Consumer<SchemaEdit> change, Consumer<List<String>> order) {
        PinnedTables.PinnedTable table = tables.get(session, name);
        ManagedTable managed = writers.manage(session, table);
        SchemaEdit edit = new SchemaEdit(table.snapshot());
        change.accept(edit);
        TableDefinition definition = tables.pending()
                .cancellable(
                        () -> SchemaCommit.run(managed, table.snapshot(), edit, order, writers.coordinator(session)));
        recordColumns(
                table,
                managed,
                () -> definition,
                edit.carryComments(table.entry().columnComments()));
    }

    /** Gives the catalog the columns that a table has after a rollback. */
    public void recordColumns(PinnedTables.PinnedTable table) {
        ManagedTable managed = writers.manage(session, table);
        recordColumns(
                table,
                managed,
                () -> SnapshotLoader.describe(managed.access()).orElseThrow(),
                table.entry().columnComments());
    }

    private void recordColumns(
            PinnedTables.PinnedTable table,
            ManagedTable managed,
            Supplier<TableDefinition> definition,
            Map<String, String> comments) {
        Cleanup.attempt(
                "bring the metastore's columns up to date",
                managed.files(),
                () -> catalog.recordColumns(
                        session,
                        new CatalogEditor.Entry(
                                table.entry().name(),
                                table.entry().location(),
                                table.snapshot().properties().mergeOnRead(),
                                definition.get(),
                                table.entry().comment(),
                                Map.of(),
                                false),
                        comments));
    }
}
