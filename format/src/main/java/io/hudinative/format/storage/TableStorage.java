/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;
import io.hudinative.format.Counters;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;

/** Gives read-only access to the files below one table's location. All paths are relative to that location. */
public interface TableStorage {
    Location location();

    /** Returns a text for cache keys that identifies both this table and the credentials with which it is read. */
    String cacheScope();

    /** Returns the same storage, with any metrics of its own going to these counters. */
    default TableStorage countedBy(Counters counters) {
        return this;
    }

    /** Returns whether a folder exists at the table's location. */
    boolean exists();

    /** Lists all files below the folder, at any depth. */
    default List<StoredFile> list(String folder) {
        return list(folder, () -> {});
    }

    /** @param progress is called for each listed file, so that the caller can tell a long listing from a stalled one */
    List<StoredFile> list(String folder, Runnable progress);

    /** Lists a timeline's instants, which are the files directly in the folder whose names start with a digit. */
    List<StoredFile> listInstants(String folder);

    List<String> listFolderNames(String folder);

    Optional<StoredFile> stat(String path);

    /** Reads a small file that writers replace, such as hoodie.properties, bypassing every cache. */
    Optional<Slice> readCurrent(String path);

    /** Opens a file whose bytes never change, and which may therefore be served from a cache or from a replica. */
    FileBytes open(StoredFile file);

    /**
     * Returns the storage of the original files that a bootstrapped table refers to. It fails unless the operator has
     * allowed that location.
     */
    TableStorage bootstrapSource(String location);

    /** Reads a range through a stream of its own, so that several threads can call this at once. */
    default Slice read(StoredFile file, long position, int length) {
        try (FileBytes bytes = open(file)) {
            return bytes.read(position, length);
        }
    }

    default Slice readFully(StoredFile file, int maxBytes) {
        if (file.length() > maxBytes) {
            throw StorageErrors.tooLarge(location(), file.path(), maxBytes);
        }
        if (file.length() == 0) {
            return EMPTY_SLICE;
        }
        return read(file, 0, (int) file.length());
    }
}
