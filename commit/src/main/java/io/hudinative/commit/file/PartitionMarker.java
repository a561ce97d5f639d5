/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;

/** Hudi takes a folder for a partition only if it has this file. */
public final class PartitionMarker {
    public static final String NAME = ".hoodie_partition_metadata";

    private PartitionMarker() {}

    /** @param depth the number of folders between the partition's table and its files */
    public static void create(WritableStorage files, String folder, int depth, InstantTime time) {
        String content = "#partition metadata\ncommitTime=%s\npartitionDepth=%s\n".formatted(time, depth);
        files.createIfAbsent(StoredFile.join(folder, NAME), content.getBytes(UTF_8));
    }
}
