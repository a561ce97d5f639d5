/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Places keys by the present record index, as far as the session's trust settings allow it to be believed unchecked. */
final class TrustedPlacement implements KeyPlacement {
    private final Snapshot snapshot;
    private final IndexHits hits;
    private final WantedKeys keys;
    private final boolean believesHits;
    private final boolean believesMisses;
    private final Optional<Placed> global;

    private record Placed(ListMultimap<RecordIndex.FileGroup, String> keys, List<String> unplaced) {
        Keys in(FileSlice slice) {
            return new Keys(keys.get(RecordIndex.FileGroup.of(slice)), unplaced);
        }
    }

    /** @param snapshot the one whose slices the scan uses */
    TrustedPlacement(Snapshot snapshot, ScanRequest request, WantedKeys keys, IndexHits hits) {
        this.snapshot = snapshot;
        this.hits = hits;
        this.keys = keys;
        this.believesHits = request.settings().trusts(Assumption.UNIQUE_KEYS);
        this.believesMisses = believesMisses(snapshot, request);
        this.global = hits.global().map(this::place);
    }

    static boolean applies(ScanRequest request) {
        return request.settings().trusts(Assumption.UNIQUE_KEYS)
                || request.settings().trusts(Assumption.RECORD_INDEX_MISSES);
    }

    /** A copy-on-write table's index loses a key only where that key has been repeated. */
    static boolean believesMisses(Snapshot snapshot, ScanRequest request) {
        return request.settings().trusts(Assumption.RECORD_INDEX_MISSES)
                || (request.settings().trusts(Assumption.UNIQUE_KEYS)
                        && !snapshot.properties().mergeOnRead());
    }

    @Override
    public Function<FileSlice, Keys> in(String partition) {
        return global.orElseGet(() -> place(hits.ofPartition(partition)))::in;
    }

    @Override
    public Optional<Set<String>> partitions() {
        return global.filter(placed -> placed.unplaced().isEmpty())
                .map(placed -> placed.keys().keySet().stream()
                        .map(RecordIndex.FileGroup::partition)
                        .collect(toImmutableSet()));
    }

    private Placed place(Optional<Map<String, RecordIndex.FileGroup>> found) {
        return found.map(this::place).orElseGet(() -> new Placed(ImmutableListMultimap.of(), keys.all()));
    }

    private Placed place(Map<String, RecordIndex.FileGroup> found) {
        Map<String, PartitionSlices> partitions = Maps.uniqueIndex(
                snapshot.slices(found.values().stream()
                        .map(RecordIndex.FileGroup::partition)
                        .distinct()
                        .toList()),
                PartitionSlices::partition);
        ImmutableListMultimap.Builder<RecordIndex.FileGroup, String> placed = ImmutableListMultimap.builder();
        List<String> unplaced = new ArrayList<>();
        for (List<String> spellings : keys.spellings()) {
            List<String> known = spellings.stream().filter(found::containsKey).toList();
            // Some releases leave entries behind for replaced file groups. Those say nothing of where the key is now.
            boolean stale = known.stream()
                    .map(found::get)
                    .anyMatch(group -> partitions.get(group.partition()).indexOf(group.fileId()) < 0);
            if (known.isEmpty() ? !believesMisses : stale || !believesHits) {
                unplaced.addAll(spellings);
            } else {
                known.forEach(key -> placed.put(found.get(key), key));
            }
        }
        return new Placed(placed.build(), unplaced);
    }
}
