/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.function.Predicate.not;

import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.TableFolder;
import io.hudinative.connector.catalog.CatalogEditor;
import io.hudinative.connector.catalog.StoredView;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.lock.SharedLocks;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.commit.RowWrite;
import io.hudinative.writer.commit.SchemaCommit;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.schema.SchemaEdit;
import io.hudinative.writer.table.NewTable;
import io.hudinative.writer.table.TableOptions;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries out one transaction's statements that create, drop and rename tables. */
public record TableStatements(
        ConnectorSession session, PinnedTables tables, TableWriters writers, CatalogEditor catalog) {
    /** @param publish runs after the commit */
    public record Creation(RowWrite write, Location location, Runnable publish) {}

    /** Checks a declaration, and touches no file. */
    public NewTable describe(ConnectorTableMetadata table, Location location) {
        DeclaredTypes types = new DeclaredTypes(writers.opener().types());
        // A read-only catalog shows the meta columns, so SELECT * and SHOW CREATE TABLE can bring them along.
        List<HudiField> columns = table.getColumns().stream()
                .filter(column -> !MetaColumns.STANDARD.contains(column.getName()))
                .map(types::field)
                .toList();
        return NewTable.of(
                table.getTable().getTableName(),
                HudiTableProperties.spec(columns, table.getProperties()),
                table.getComment().filter(_ -> catalog.namesFolders()),
                location,
                SharedLocks.usualProvider(writers.primary(location)));
    }

    public Location locate(ConnectorTableMetadata table) {
        return catalog.locate(session, table.getTable(), HudiTableProperties.location(table.getProperties()));
    }

    /** @param view is present if the table is to store a materialized view */
    public Creation create(ConnectorTableMetadata table, boolean replace, Optional<StoredView> view) {
        Optional<Location> requested = HudiTableProperties.location(table.getProperties());
        Location location = locate(table);
        NewTable declared = describe(table, location);
        NewTable created = view.map(stored -> declared.with(StoredView.PROPERTY, stored.toJson()))
                .orElse(declared);
        WriteMode mode =
                HudiSessionProperties.insertMode(session) == WriteMode.STRICT ? WriteMode.STRICT : WriteMode.UPSERT;
        BiFunction<Location, Boolean, CatalogEditor.Entry> entry = (at, owned) -> new CatalogEditor.Entry(
                table.getTable(),
                at,
                created.properties().mergeOnRead(),
                created.definition(),
                table.getComment(),
                owned);
        PinnedTables.PinnedTable old =
                replace ? tables.find(session, table.getTable()).orElse(null) : null;
        if (old == null) {
            ManagedTable target = manageNew(location, created);
            return new Creation(
                    RowWrite.create(target, created, mode),
                    location,
                    () -> publish(
                            target,
                            table.getTable(),
                            location,
                            () -> catalog.record(session, entry.apply(location, requested.isEmpty()), false)));
        }
        if (StoredView.of(old.snapshot()).isPresent() != view.isPresent()) {
            throw new TrinoException(
                    TABLE_ALREADY_EXISTS,
                    "%s already exists: %s"
                            .formatted(view.isPresent() ? "Table" : "Materialized view", table.getTable()));
        }
        if (old.entry().readOptimized() && old.snapshot().properties().mergeOnRead()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot replace %s, which is the read-optimized view of a table".formatted(table.getTable()));
        }
        Location present = old.entry().location();
        ManagedTable managed = writers.manage(session, old);
        boolean ownsOld = catalog.owns(session, table.getTable());
        boolean inPlace =
                catalog.namesFolders() || requested.filter(not(present::equals)).isEmpty();
        if (inPlace && created.hasLayoutOf(old.snapshot(), old.bucketOptions())) {
            return new Creation(
                    RowWrite.replace(managed, old.snapshot(), created, mode),
                    present,
                    () -> afterReplacing(table.getTable(), () -> {
                        checkNamed(table.getTable(), present, managed);
                        catalog.recordColumns(session, entry.apply(present, ownsOld), Map.of());
                        catalog.setComment(session, table.getTable(), table.getComment());
                    }));
        }
        // A table's keys and folders are not part of any commit, so a table with others is built beside the old one.
        if (catalog.namesFolders() || location.equals(present)) {
            checkMovable(managed, "Cannot replace a table with one of other keys, partitions or indexes");
            Location beside = present.sibling(".new-" + UUID.randomUUID());
            ManagedTable target = manageNew(beside, created);
            return new Creation(RowWrite.create(target, created, mode), beside, () -> {
                swap(old, managed, target);
                afterReplacing(table.getTable(), () -> catalog.record(session, entry.apply(present, ownsOld), true));
            });
        }
        ManagedTable target = manageNew(location, created);
        Runnable handOver = () -> {
            checkNamed(table.getTable(), present, managed);
            catalog.record(session, entry.apply(location, requested.isEmpty()), true);
        };
        return new Creation(
                RowWrite.create(target, created, mode),
                location,
                () -> publish(
                        target,
                        table.getTable(),
                        location,
                        () -> new TableFolder(managed).retire(old.snapshot(), handOver, ownsOld)));
    }

    private ManagedTable manageNew(Location location, NewTable created) {
        for (Location above = writers.primary(location); above.path().contains("/"); ) {
            above = above.parentDirectory();
            TableStorage storage = writers.access(session, above).storage();
            if (StorageErrors.whenReadable(() -> TableFolder.isTaken(storage)).orElse(false)) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "Cannot create a table at %s, which lies inside another table".formatted(location));
            }
        }
        return writers.manage(session, location, created.properties());
    }

    /** Runs the step that names a new table in the catalog, and deletes the table if that fails. */
    private void publish(ManagedTable table, SchemaTableName name, Location location, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            // The metastore may have taken the entry, although its answer was lost.
            Cleanup.attempt("delete a table that the catalog did not take", table.files(), () -> {
                if (!catalog.isAt(session, name, location)) {
                    new TableFolder(table).delete();
                }
            });
            throw e;
        }
    }

    /** The rows are committed by now, so the user must not take a failure here for one that has changed nothing. */
    private static void afterReplacing(SchemaTableName name, Runnable updateEntry) {
        try {
            updateEntry.run();
        } catch (RuntimeException e) {
            throw new TrinoException(
                    HUDI_WRITE_FAILED,
                    "Table %s has its new rows and columns, but its entry in the metastore could not be updated. %s"
                            .formatted(name, e.getMessage()),
                    e);
        }
    }

    /** Fails if the name no longer leads to the folder. The folder of an external table outlives a replace or a drop. */
    public void checkNamed(SchemaTableName name, Location location, ManagedTable table) {
        if (!catalog.isAt(session, name, location)) {
            throw table.conflict("the table was dropped, renamed or replaced");
        }
    }

    private void swap(PinnedTables.PinnedTable pinned, ManagedTable old, ManagedTable replacement) {
        Snapshot read = pinned.snapshot();
        ManagedTable aside =
                writers.manage(session, old.files().location().sibling(".old-" + UUID.randomUUID()), read.properties());
        try {
            checkNamed(pinned.entry().name(), pinned.entry().location(), old);
            new TableFolder(old).moveTo(aside, Optional.of(read));
            try {
                replacement.files().moveTo(old.files().location());
            } catch (RuntimeException e) {
                Cleanup.attempt(
                        "move a table back",
                        aside.files(),
                        () -> aside.files().moveTo(old.files().location()));
                throw e;
            }
            Cleanup.attempt(
                    "delete a replaced table",
                    aside.files(),
                    () -> aside.files().deleteFolder(""));
        } finally {
            Cleanup.attempt(
                    "delete an unused table",
                    replacement.files(),
                    () -> replacement.files().deleteFolder(""));
        }
    }

    public void drop(SchemaTableName name) {
        Optional<ManagedTable> owned = Optional.of(name)
                .filter(_ -> catalog.owns(session, name))
                .map(_ -> writers.manage(session, tables.get(session, name)));
        catalog.forget(session, name);
        owned.ifPresent(table -> new TableFolder(table).delete());
    }

    public void rename(SchemaTableName name, SchemaTableName newName) {
        if (catalog.namesFolders()) {
            PinnedTables.PinnedTable table = tables.get(session, name);
            ManagedTable managed = writers.manage(session, table);
            checkMovable(managed, "Cannot rename a table of a directory catalog");
            new TableFolder(managed)
                    .moveTo(
                            writers.manage(
                                    session,
                                    catalog.locate(session, newName, Optional.empty()),
                                    table.snapshot().properties()),
                            Optional.empty());
        }
        catalog.rename(session, name, newName);
    }

    private static void checkMovable(ManagedTable table, String refusal) {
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
        try (LockedTable locked = Recovery.lock(writers.manage(session, tables.get(session, name)))) {
            PropertiesFile.update(locked, change);
        }
    }

    /** @param order changes the declared order of the columns */
    public void alter(SchemaTableName name, Consumer<SchemaEdit> change, Consumer<List<String>> order) {
        PinnedTables.PinnedTable table = tables.get(session, name);
        ManagedTable managed = writers.manage(session, table);
        SchemaEdit edit = new SchemaEdit(table.snapshot());
        change.accept(edit);
        TableDefinition definition =
                SchemaCommit.run(managed, table.snapshot(), edit, order, writers.coordinator(session));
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
                                false),
                        comments));
    }
}
