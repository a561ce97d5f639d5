/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.Cancellation;
import io.hudinative.format.Counters;
import io.hudinative.format.encoding.BloomFilter;
import io.hudinative.metadata.index.BloomFilterIndex;
import io.hudinative.metadata.index.BloomFilterIndex.IndexedFile;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Drops a slice when each of its files has a bloom filter in the metadata table, and none holds a wanted value. */
public final class BloomFilterPruner implements SlicePruner {
    // Each bloom filter takes some hundreds of kilobytes to read, so a scan tests no more files than this.
    private static final int MAX_FILES = 4096;
    private static final int FILES_PER_BATCH = 64;
    // The limit allows for ten thousand keys in two spellings each.
    private static final int MAX_VALUES = 20_000;

    private final Index name;
    private final BloomFilterIndex index;
    private final Counters counters;
    private final List<String> values;
    private final BiPredicate<CandidateSlices, Integer> testable;
    private int filesRead;

    /** @param testable picks the slices that the bloom filters of their files can rule out */
    BloomFilterPruner(
            Index name,
            MetadataTable metadata,
            String partition,
            List<String> values,
            BiPredicate<CandidateSlices, Integer> testable) {
        this.name = name;
        this.index = new BloomFilterIndex(metadata, partition);
        this.counters = metadata.table().counters();
        this.values = values;
        this.testable = testable;
    }

    /**
     * Prunes by the bloom filters of record keys. Only base files have one, and it helps only where the wanted keys are
     * known to stand for the query's filter.
     */
    static Optional<SlicePruner> ofRecordKeys(Snapshot snapshot, ScanRequest request, WantedKeys keys) {
        BiPredicate<CandidateSlices, Integer> testable =
                (candidates, slice) -> candidates.slice(slice).logs().isEmpty()
                        && (keys.condition() == WantedKeys.Condition.NONE
                                || candidates
                                        .lookup(slice)
                                        .filter(lookup -> !lookup.derived())
                                        .isPresent());
        return snapshot.index(BloomFilterIndex.PARTITION)
                .filter(_ -> request.uses(Index.BLOOM_FILTERS))
                .map(metadata -> new BloomFilterPruner(
                        Index.BLOOM_FILTERS, metadata, BloomFilterIndex.PARTITION, keys.all(), testable));
    }

    @Override
    public String name() {
        return name.label();
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        if (values.size() > MAX_VALUES) {
            counters.indexSkipped(name());
            return;
        }
        List<Slice> wanted = values.stream().map(Slices::utf8Slice).toList();
        for (CandidateSlices candidates : partitions) {
            List<Integer> slices = candidates
                    .indexes()
                    .boxed()
                    .filter(slice -> testable.test(candidates, slice))
                    .toList();
            for (List<Integer> batch : Lists.partition(slices, FILES_PER_BATCH)) {
                Cancellation.check();
                if (filesRead >= MAX_FILES) {
                    counters.indexSkipped(name());
                    return;
                }
                String partition = candidates.partition();
                Map<Integer, List<IndexedFile>> files = Maps.toMap(
                        batch,
                        slice -> Lists.transform(
                                candidates.slice(slice).fileNames(), file -> new IndexedFile(partition, file)));
                List<IndexedFile> all =
                        files.values().stream().flatMap(List::stream).toList();
                filesRead += all.size();
                Map<IndexedFile, BloomFilter> filters = index.filters(all);
                candidates.retain(slice -> !files.containsKey(slice)
                        || files.get(slice).stream()
                                .map(filters::get)
                                .anyMatch(filter ->
                                        filter == null || wanted.stream().anyMatch(filter::mayContain)));
            }
        }
    }
}
