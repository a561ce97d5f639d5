/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;
import io.hudinative.format.Counters;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;

/** Read-only access to the files below one table's location. All paths are relative to it. */
public interface TableStorage {
    Location location();

    /** Tells this table, as read with these credentials, from every other in a cache. */
    String cacheScope();

    /** The same storage, with whatever it counts added to these counters. */
    default TableStorage countedBy(Counters counters) {
        return this;
    }

    /** Whether there is a folder at its location. */
    boolean exists();

    /** All files below the folder, at any depth. */
    default List<StoredFile> list(String folder) {
        return list(folder, () -> {});
    }

    /** @param progress runs for each file as it is listed */
    List<StoredFile> list(String folder, Runnable progress);

    /** The files directly in the folder whose names start with a digit. */
    List<StoredFile> listInstants(String folder);

    List<String> listFolderNames(String folder);

    Optional<StoredFile> stat(String path);

    /** The present content of a small file that writers replace. */
    Optional<Slice> readCurrent(String path);

    /** Opens a file that never changes. */
    FileBytes open(StoredFile file);

    /** The storage of a bootstrap source, if the operator allows that location. */
    TableStorage bootstrapSource(String location);

    /** One request, which any thread may make. */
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
