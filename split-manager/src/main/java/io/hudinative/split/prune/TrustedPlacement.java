/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a session takes from the record index unchecked, as its trust settings allow.
 *
 * @param placed the keys that are believed to be in a file group, and nowhere else
 * @param unplaced the keys that are believed neither to be in a certain group nor to be absent
 */
record TrustedPlacement(ListMultimap<RecordIndex.FileGroup, String> placed, List<String> unplaced) {
    /** The placement of a session that trusts nothing. */
    static TrustedPlacement none(WantedKeys keys) {
        return new TrustedPlacement(ImmutableListMultimap.of(), keys.all());
    }

    static boolean applies(ScanRequest request) {
        return request.settings().trusts(Assumption.UNIQUE_KEYS)
                || request.settings().trusts(Assumption.RECORD_INDEX_MISSES);
    }

    /** @param hits what the snapshot's own record index says of the keys */
    static TrustedPlacement of(
            Snapshot snapshot, ScanRequest request, WantedKeys keys, ListMultimap<RecordIndex.FileGroup, String> hits) {
        boolean believesHits = request.settings().trusts(Assumption.UNIQUE_KEYS);
        // The index of a copy-on-write table loses a key only where that key has been repeated.
        boolean believesMisses = request.settings().trusts(Assumption.RECORD_INDEX_MISSES)
                || (believesHits && !snapshot.properties().mergeOnRead());
        Map<String, PartitionSlices> partitions =
                Maps.uniqueIndex(snapshot.slices(partitionsOf(hits)), PartitionSlices::partition);
        // Some releases leave entries behind for replaced file groups. Those say nothing of where the key is now.
        ListMultimap<RecordIndex.FileGroup, String> believed = ImmutableListMultimap.copyOf(Multimaps.filterKeys(
                hits, group -> believesHits && partitions.get(group.partition()).indexOf(group.fileId()) >= 0));
        Set<String> found = Set.copyOf(hits.values());
        Set<String> doubted = Sets.difference(found, Set.copyOf(believed.values()));
        List<String> unplaced = keys.spellings().stream()
                .filter(spellings -> spellings.stream().anyMatch(found::contains)
                        ? spellings.stream().anyMatch(doubted::contains)
                        : !believesMisses)
                .flatMap(List::stream)
                .toList();
        return new TrustedPlacement(believed, unplaced);
    }

    static List<String> partitionsOf(ListMultimap<RecordIndex.FileGroup, String> keys) {
        return keys.keySet().stream()
                .map(RecordIndex.FileGroup::partition)
                .distinct()
                .toList();
    }
}
