/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.split.request.Index;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The file groups that one state of the record index names for the wanted keys. */
final class IndexHits {
    private final RecordIndex index;
    private final List<String> keys;
    private final Optional<ListMultimap<RecordIndex.FileGroup, String>> global;

    private IndexHits(RecordIndex index, List<String> keys) {
        this.index = index;
        this.keys = keys;
        this.global = index.partitioned() ? Optional.empty() : Optional.of(byGroup(index.lookup(keys)));
    }

    /**
     * Looks the keys up, unless that would read more than a scan of the key column. A global index is asked at once, and
     * an index with a part for each partition as the partitions are planned.
     */
    static Optional<IndexHits> lookUp(MetadataTable metadata, List<String> keys) {
        RecordIndex index = new RecordIndex(metadata);
        if (index.lookupReadsMoreThanScan(keys)) {
            metadata.table().counters().indexSkipped(Index.RECORD_INDEX.label());
            return Optional.empty();
        }
        return Optional.of(new IndexHits(index, keys));
    }

    /** The keys of each file group of the whole table. The result is empty if each partition has its own index. */
    Optional<ListMultimap<RecordIndex.FileGroup, String>> global() {
        return global;
    }

    /** The keys of at least the partition's file groups. The result is empty if the partition has no index. */
    Optional<ListMultimap<RecordIndex.FileGroup, String>> in(String partition) {
        return global.or(() -> index.lookup(partition, keys).map(IndexHits::byGroup));
    }

    private static ListMultimap<RecordIndex.FileGroup, String> byGroup(Map<String, RecordIndex.FileGroup> groups) {
        return Multimaps.index(groups.keySet(), groups::get);
    }
}
