/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

import io.hudinative.commit.lock.FileLock;
import io.hudinative.commit.lock.HeldLock;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.trino.spi.TrinoException;
import java.util.Optional;

/** Moves a table's folder, on a store that {@link WritableStorage#canMove}. */
public record FolderMove(ManagedTable table) {
    private static final String LOCK_FILE = ".hoodie/lock";
    private static final int ATTEMPTS = 5;

    public void renameTo(ManagedTable target) {
        moveAway(target, Optional.empty());
    }

    /**
     * Puts another table in this one's place, and deletes this one.
     *
     * @param read this table as the replacing statement saw it. It must not have changed since
     * @param aside an unused folder, in which this table waits until the other has arrived
     */
    public void swapFor(ManagedTable replacement, Snapshot read, ManagedTable aside) {
        try {
            moveAway(aside, Optional.of(read));
            // From here on the name leads to no table, so a cancel must not stop the work.
            Cancellation.despite(() -> move(replacement, table));
        } catch (RuntimeException e) {
            Cancellation.despite(() -> moveBack(aside, e));
            throw e;
        }
        Cleanup.attempt(
                "delete a replaced table", aside.files(), () -> aside.files().deleteFolder(""));
    }

    private void moveBack(ManagedTable aside, RuntimeException cause) {
        try {
            if (isTable(aside)) {
                move(aside, table);
                freeMovedLock(table);
            }
        } catch (RuntimeException e) {
            e.addSuppressed(cause);
            throw new TrinoException(
                    HUDI_WRITE_FAILED,
                    "Cannot replace Hudi table %s, and cannot move it back. Its files are in %s. %s"
                            .formatted(table.files().location(), aside.files().location(), e.getMessage()),
                    e);
        }
    }

    private void moveAway(ManagedTable target, Optional<Snapshot> read) {
        try (LockedTable locked = Recovery.lock(table)) {
            if (locked.timeline().instants().stream()
                    .anyMatch(instant -> !instant.completed() && !instant.is(Action.COMPACTION))) {
                throw table.conflict("the table's folder cannot move while another write is pending");
            }
            read.ifPresent(snapshot -> new TableFolder(table).checkUnchanged(locked, snapshot));
            move(table, target);
            freeMovedLock(target);
        }
    }

    /**
     * The store refuses to move onto a folder that exists, which protects a table that has just taken the name. A folder
     * without a table is cleared away. One appears whenever a waiting writer looks for the lock of a table that has moved.
     */
    private static void move(ManagedTable source, ManagedTable target) {
        for (int attempt = 1; ; attempt++) {
            try {
                source.files().moveTo(target.files().location());
                return;
            } catch (TrinoException e) {
                // The move may have taken effect, although its answer was lost.
                if (!isTable(source) && isTable(target)) {
                    return;
                }
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            }
            clear(target);
        }
    }

    /** The lock's own file keeps the folder in being, so that no table can move in between the check and the deletion. */
    private static void clear(ManagedTable folder) {
        checkFree(folder);
        try (HeldLock _ = HeldLock.acquire(
                new FileLock(folder.storage(), folder.files(), LOCK_FILE), folder.lockTimeout(), folder.timer())) {
            checkFree(folder);
            folder.files().deleteFolder("");
        }
    }

    private static void checkFree(ManagedTable folder) {
        if (!TableFolder.isFree(folder.storage())) {
            throw new TrinoException(
                    TABLE_ALREADY_EXISTS,
                    "Cannot move a table to %s, which is not empty"
                            .formatted(folder.files().location()));
        }
    }

    private static boolean isTable(ManagedTable folder) {
        return folder.storage().stat(TableProperties.PATH).isPresent();
    }

    /** A lock that is a file has moved along with the table. */
    private static void freeMovedLock(ManagedTable moved) {
        Cleanup.attempt("free the lock", moved.files(), () -> moved.files().delete(LOCK_FILE));
    }
}
