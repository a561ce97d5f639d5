/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.function.Predicate.not;

import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.commit.write.FolderMove;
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
import io.hudinative.writer.commit.RowWrite;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.table.NewTable;
import io.hudinative.writer.table.TableOptions;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Begins one {@code CREATE [OR REPLACE] TABLE}, and says how the catalog learns of the table after its commit. */
public final class TableCreation {
    private final TableStatements statements;
    private final ConnectorSession session;
    private final TableWriters writers;
    private final CatalogEditor catalog;
    private final ConnectorTableMetadata table;
    private final SchemaTableName name;
    private final Optional<Location> requested;
    private final Location location;
    private final NewTable created;
    private final boolean storesView;

    /** @param publish runs after the commit */
    public record Begun(RowWrite write, Location location, Runnable publish) {}

    /**
     * Checks the declaration, and touches no file.
     *
     * @param view is present if the table is to store a materialized view
     */
    public TableCreation(TableStatements statements, ConnectorTableMetadata table, Optional<StoredView> view) {
        this.statements = statements;
        this.session = statements.session();
        this.writers = statements.writers();
        this.catalog = statements.catalog();
        this.table = table;
        this.name = table.getTable();
        this.requested = HudiTableProperties.location(table.getProperties());
        this.location = catalog.locate(session, name, requested);
        this.storesView = view.isPresent();

        DeclaredTypes types = new DeclaredTypes(writers.opener().types());
        // A read-only catalog shows the meta columns, so SELECT * and SHOW CREATE TABLE can bring them along.
        List<HudiField> columns = table.getColumns().stream()
                .filter(column -> !MetaColumns.STANDARD.contains(column.getName()))
                .map(types::field)
                .toList();
        Map<String, String> notes = new HashMap<>();
        TableOptions.setComment(notes, table.getComment().filter(_ -> catalog.namesFolders()));
        view.ifPresent(stored -> notes.put(StoredView.PROPERTY, stored.toJson()));
        this.created = NewTable.of(
                name.getTableName(),
                HudiTableProperties.spec(columns, table.getProperties()),
                notes,
                location,
                SharedLocks.usualProvider(writers.primary(location)));
    }

    public NewTable created() {
        return created;
    }

    /** Whether the name leads to a table in this statement's folder now, whoever has created it. */
    public boolean isDone() {
        return catalog.isAt(session, name, location)
                && TableProperties.read(writers.access(session, writers.primary(location))
                                .storage())
                        .isPresent();
    }

    public Begun begin(boolean replace) {
        Optional<PinnedTables.PinnedTable> old = replace ? statements.tables().find(session, name) : Optional.empty();
        return old.map(this::replace).orElseGet(this::create);
    }

    private Begun create() {
        return createAtLocation(() -> catalog.record(session, entry(location, requested.isEmpty()), false));
    }

    private Begun replace(PinnedTables.PinnedTable old) {
        if (StoredView.of(old.snapshot()).isPresent() != storesView) {
            throw new TrinoException(
                    TABLE_ALREADY_EXISTS,
                    "%s already exists: %s".formatted(storesView ? "Table" : "Materialized view", name));
        }
        if (old.entry().readOptimized() && old.snapshot().properties().mergeOnRead()) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot replace %s, which is the read-optimized view of a table".formatted(name));
        }
        Location present = old.entry().location();
        ManagedTable managed = writers.manage(session, old);
        boolean owned = catalog.owns(session, name);
        boolean inPlace =
                catalog.namesFolders() || requested.filter(not(present::equals)).isEmpty();
        if (inPlace && created.hasLayoutOf(old.snapshot(), old.bucketOptions())) {
            return replaceByCommit(old.snapshot(), managed, entry(present, owned));
        }
        // A table's keys and folders are not part of any commit, so a table with others is built beside the old one.
        if (catalog.namesFolders() || location.equals(present)) {
            return replaceBySwap(old.snapshot(), managed, entry(present, owned));
        }
        Runnable handOver = () -> {
            statements.checkNamed(name, present, managed);
            catalog.record(session, entry(location, requested.isEmpty()), true);
        };
        return createAtLocation(() -> new TableFolder(managed).retire(old.snapshot(), handOver, owned));
    }

    private Begun replaceByCommit(Snapshot read, ManagedTable old, CatalogEditor.Entry entry) {
        return new Begun(
                RowWrite.replace(old, read, created, mode()),
                entry.location(),
                () -> afterReplacing(() -> {
                    statements.checkNamed(name, entry.location(), old);
                    catalog.recordColumns(session, entry, Map.of());
                    catalog.setComment(session, name, table.getComment());
                }));
    }

    private Begun replaceBySwap(Snapshot read, ManagedTable old, CatalogEditor.Entry entry) {
        TableStatements.checkMovable(old, "Cannot replace a table with one of other keys, partitions or indexes");
        String suffix = "-" + UUID.randomUUID();
        Location beside = entry.location().sibling(".new" + suffix);
        ManagedTable replacement = manageNew(beside);
        ManagedTable aside = writers.manage(session, entry.location().sibling(".old" + suffix), read.properties());
        return new Begun(RowWrite.create(replacement, created, mode()), beside, () -> {
            try {
                statements.checkNamed(name, entry.location(), old);
                new FolderMove(old).swapFor(replacement, read, aside);
            } catch (RuntimeException e) {
                Cleanup.attempt(
                        "delete an unused table",
                        replacement.files(),
                        () -> replacement.files().deleteFolder(""));
                throw e;
            }
            afterReplacing(() -> catalog.record(session, entry, true));
        });
    }

    /** @param naming names the new table in the catalog. If that fails, the table is deleted */
    private Begun createAtLocation(Runnable naming) {
        ManagedTable target = manageNew(location);
        return new Begun(RowWrite.create(target, created, mode()), location, () -> {
            try {
                naming.run();
            } catch (RuntimeException e) {
                // The metastore may have taken the entry, although its answer was lost.
                Cleanup.attempt("delete a table that the catalog did not take", target.files(), () -> {
                    if (!catalog.isAt(session, name, location)) {
                        new TableFolder(target).delete();
                    }
                });
                throw e;
            }
        });
    }

    private ManagedTable manageNew(Location folder) {
        for (Location above = writers.primary(folder); above.path().contains("/"); ) {
            above = above.parentDirectory();
            if (isTable(writers.access(session, above).storage())) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "Cannot create a table at %s, which lies inside another table".formatted(folder));
            }
        }
        return writers.manage(session, folder, created.properties());
    }

    /** Credentials are often limited to the schema's folder, and may then not look into the folders above it. */
    private static boolean isTable(TableStorage above) {
        try {
            return TableFolder.isTaken(above);
        } catch (TrinoException e) {
            if (!StorageErrors.isDenial(e)) {
                StorageErrors.fileFault(e);
            }
            return false;
        }
    }

    /** The rows are committed by now, so the user must not take a failure here for one that has changed nothing. */
    private void afterReplacing(Runnable updateEntry) {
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

    private CatalogEditor.Entry entry(Location folder, boolean owned) {
        return new CatalogEditor.Entry(
                name,
                folder,
                created.properties().mergeOnRead(),
                created.definition(),
                table.getComment(),
                TableOptions.sharing(created.properties().values()),
                owned);
    }

    private WriteMode mode() {
        return HudiSessionProperties.insertMode(session) == WriteMode.STRICT ? WriteMode.STRICT : WriteMode.UPSERT;
    }
}
