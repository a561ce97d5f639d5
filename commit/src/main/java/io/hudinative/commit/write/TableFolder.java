/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.function.Predicate.not;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.MetadataRecords;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.PendingWrites;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Creates and deletes a table's folder. A table exists while it has hoodie.properties, so that file is written
 * last and deleted first. In between, a marker shows that the folder holds only the remains of a table of ours.
 */
public final class TableFolder {
    private static final String UNFINISHED = WorkFiles.WORK_FOLDERS + "/unfinished";

    private final ManagedTable table;

    // The marker holds this, so that of two statements that create the same table, the earlier one learns of the later.
    private final Slice owner = utf8Slice(UUID.randomUUID().toString());

    public TableFolder(ManagedTable table) {
        this.table = table;
    }

    /** Whether a table can be created here without touching anyone's files. */
    public static boolean isFree(TableStorage storage) {
        return TableProperties.read(storage).isEmpty()
                && (storage.stat(UNFINISHED).isPresent()
                        ? !holdsOtherTable(storage)
                        : storage.list("").stream()
                                .allMatch(file -> isLockOrDraft(file.path())
                                        || file.folder().equals(WorkFiles.HEARTBEATS)));
    }

    /** Whether the folder is a table's, or one that a statement is making into a table, and would empty if it failed. */
    public static boolean isTaken(TableStorage storage) {
        return storage.stat(TableProperties.PATH).isPresent()
                || storage.stat(UNFINISHED).isPresent();
    }

    private static boolean holdsOtherTable(TableStorage storage) {
        return storage.list("").stream()
                .anyMatch(file -> file.path().endsWith("/" + TableProperties.PATH)
                        && !file.path().startsWith(".hoodie/"));
    }

    private static boolean isLockOrDraft(String path) {
        return path.equals(".hoodie/lock")
                || path.startsWith(".hoodie/.locks/")
                || path.startsWith(WritableStorage.DRAFTS);
    }

    /**
     * Prepares a table that no one else sees yet, and returns it locked. If another statement is creating a table here,
     * that one fails when it commits.
     *
     * @param definitions of the indexes that the properties list
     */
    public LockedTable prepare(TableProperties properties, Map<String, IndexDefinition> definitions) {
        checkFree();
        LockedTable locked = table.with(
                        new UnpublishedStorage(table.storage(), PropertiesFile.ofNewTable(properties.values())))
                .lock();
        try {
            checkFree();
            table.files().replace(UNFINISHED, owner.getBytes());
            deleteRemains(liveWrites(properties));
            table.files().createFolder(properties.timelineFolder());
            IndexBuilder builder = new IndexBuilder(locked, properties);
            builder.createMetadataTable();
            builder.write(
                    FilesIndex.PARTITION,
                    1,
                    (_, action) -> action.accept(
                            utf8Slice(FilesIndex.ALL_PARTITIONS),
                            MetadataRecords.listing(FilesIndex.ALL_PARTITIONS, Map.of())));
            Sets.difference(properties.metadataPartitions(), Set.of(FilesIndex.PARTITION))
                    .forEach(index -> builder.write(
                            index, new NewIndexes(properties).shardCount(index), IndexBuilder.Records.NONE));
            builder.updateDefinitions(stored -> stored.putAll(definitions));
            return locked;
        } catch (RuntimeException e) {
            locked.close();
            discard();
            throw e;
        }
    }

    private void checkFree() {
        if (!isFree(table.storage())) {
            throw new TrinoException(
                    TABLE_ALREADY_EXISTS,
                    "Cannot create a table at %s, which is not empty"
                            .formatted(table.files().location()));
        }
    }

    /** The workers of a rival creation may still be writing. Its instant stays pending, so that their files never count. */
    private Predicate<String> liveWrites(TableProperties properties) {
        Set<String> times = Timeline.list(table.storage(), properties.timelineFolder()).instants().stream()
                .filter(TimelineInstant::pendingWrite)
                .map(instant -> instant.time().text())
                .filter(time -> table.storage()
                        .stat(WorkFiles.HEARTBEATS + "/" + time)
                        .filter(not(Recovery::isExpired))
                        .isPresent())
                .collect(toImmutableSet());
        return path -> !path.startsWith(MetadataTimeline.FOLDER + "/")
                && times.stream().anyMatch(path::contains);
    }

    /** Fails if another statement has begun to create a table here since this one did. */
    public void checkOwn() {
        if (!isOwn()) {
            throw new TrinoException(
                    TABLE_ALREADY_EXISTS,
                    "Another statement has created a table at " + table.files().location());
        }
    }

    private boolean isOwn() {
        return TableProperties.read(table.storage()).isEmpty()
                && table.storage().readCurrent(UNFINISHED).equals(Optional.of(owner));
    }

    /** Makes a prepared table visible, once its first commit is complete. */
    public void publish(LockedTable locked) {
        byte[] properties = PropertiesFile.ofNewTable(locked.properties().values());
        locked.lock().check();
        if (!table.files().createIfAbsent(TableProperties.PATH, properties)
                && !table.storage().readCurrent(TableProperties.PATH).equals(Optional.of(wrappedBuffer(properties)))) {
            throw new TrinoException(
                    TABLE_ALREADY_EXISTS,
                    "Another writer has created a table at " + table.files().location());
        }
        Cleanup.attempt("delete a marker", table.files(), () -> table.files().delete(UNFINISHED));
    }

    /** Deletes the remains of a creation that has failed, unless another has begun here since. */
    public void discard() {
        Cleanup.attempt("delete an unfinished table", table.files(), () -> {
            if (isOwn() && !holdsOtherTable(table.storage())) {
                delete(this::isOwn);
            }
        });
    }

    /** Deletes the table with all its files. */
    public void delete() {
        if (table.files().isSymbolicLink()) {
            table.files().deleteFolder("");
        } else {
            delete(() -> true);
        }
    }

    /**
     * Lets a table in another folder take this one's place, unless a write to this one would be lost.
     *
     * @param read the table as the replacing statement saw it
     * @param handOver points the catalog at the other table
     * @param delete whether this table's files then go
     */
    public void retire(Snapshot read, Runnable handOver, boolean delete) {
        boolean link = table.files().isSymbolicLink();
        try (LockedTable locked = Recovery.lock(table)) {
            checkUnchanged(locked, read);
            handOver.run();
            if (delete && !link) {
                Cleanup.attempt("delete a replaced table", table.files(), this::deleteLocked);
            }
        }
        if (delete && link) {
            Cleanup.attempt("delete a replaced table", table.files(), this::delete);
        }
    }

    /** A write without a live heartbeat can no longer commit, and a service changes no row. */
    void checkUnchanged(LockedTable locked, Snapshot read) {
        Timeline now = locked.timeline();
        Timeline known = read.timeline();
        Map<InstantTime, StoredFile> beating =
                Maps.filterValues(Recovery.heartbeats(table.storage()), file -> !Recovery.isExpired(file));
        if (new PendingWrites(table.access(), now).all().anyMatch(write -> beating.containsKey(write.time()))
                // The replacement is written elsewhere, so nothing has held this table's archival up.
                || Rivals.mayMissArchivedCommit(read, now, locked.snapshot())
                || now.writes().stream()
                        .filter(write -> !known.committed().completed().contains(write.time()))
                        .anyMatch(write ->
                                !Commit.load(table.access(), write).metadata().tableService())) {
            throw table.conflict("another statement has changed the table that this one replaces, or is changing it");
        }
    }

    private void delete(BooleanSupplier wanted) {
        try (LockedTable _ = table.lock()) {
            if (wanted.getAsBoolean()) {
                Cancellation.despite(this::deleteLocked);
            }
        }
    }

    private void deleteLocked() {
        table.files().put(UNFINISHED, owner.getBytes());
        PropertiesFile.delete(table.files());
        try {
            deleteRemains(_ -> false);
            table.files().deleteFolder("");
        } catch (TrinoException e) {
            throw new TrinoException(
                    HUDI_WRITE_FAILED, "The table is dropped, but some of its files are left. " + e.getMessage(), e);
        }
    }

    private void deleteRemains(Predicate<String> kept) {
        table.files()
                .delete(table.storage().list("").stream()
                        .map(StoredFile::path)
                        .filter(path -> !path.equals(UNFINISHED) && !isLockOrDraft(path) && !kept.test(path))
                        .toList());
    }
}
