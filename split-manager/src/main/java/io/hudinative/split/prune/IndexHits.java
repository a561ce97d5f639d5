/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.split.request.Index;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The file groups that one state of the record index names for some keys. */
final class IndexHits {
    private final RecordIndex index;
    private final List<String> keys;
    private final Optional<Map<String, RecordIndex.FileGroup>> global;

    private IndexHits(RecordIndex index, List<String> keys) {
        this.index = index;
        this.keys = keys;
        this.global = index.partitioned() ? Optional.empty() : Optional.of(Map.copyOf(index.lookup(keys)));
    }

    /** Empty if the lookup would read more than a scan of the key column. A global index is asked at once. */
    static Optional<IndexHits> lookUp(MetadataTable metadata, List<String> keys) {
        RecordIndex index = new RecordIndex(metadata);
        if (index.dearerThanScan(keys)) {
            metadata.table().counters().indexSkipped(Index.RECORD_INDEX.label());
            return Optional.empty();
        }
        return Optional.of(new IndexHits(index, keys));
    }

    /** Each key's file group, unless each partition has an index of its own. */
    Optional<Map<String, RecordIndex.FileGroup>> global() {
        return global;
    }

    /** Asks the partition's own index. It is empty if the partition has none. */
    Optional<Map<String, RecordIndex.FileGroup>> ofPartition(String partition) {
        return index.lookup(partition, keys);
    }
}
