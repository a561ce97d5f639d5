/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import java.util.List;
import java.util.Map;

/**
 * A file of a table, as a listing or a commit describes it.
 *
 * @param path the path relative to the table's location
 * @param modifiedMillis the modification time, or zero if it is not known
 */
public record StoredFile(String path, long length, long modifiedMillis) {
    public StoredFile withLength(long other) {
        return new StoredFile(path, other, modifiedMillis);
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public String folder() {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    public static String join(String folder, String name) {
        return folder.isEmpty() ? name : folder + "/" + name;
    }

    public static Map<String, Long> lengths(List<StoredFile> files) {
        return files.stream().collect(toImmutableMap(StoredFile::path, StoredFile::length));
    }
}
