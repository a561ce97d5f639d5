/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import com.google.common.collect.Maps;
import io.hudinative.format.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A source of the names and sizes of a table's files. */
public interface FileListing {
    Set<String> partitions();

    /** Returns the files of each partition, without those in its subfolders. */
    Map<String, List<StoredFile>> files(List<String> partitions);

    /** A listing of files that are already known. */
    record Known(Map<String, List<StoredFile>> byPartition) implements FileListing {
        @Override
        public Set<String> partitions() {
            return byPartition.keySet();
        }

        @Override
        public Map<String, List<StoredFile>> files(List<String> partitions) {
            return Maps.toMap(partitions, partition -> byPartition.getOrDefault(partition, List.of()));
        }
    }
}
