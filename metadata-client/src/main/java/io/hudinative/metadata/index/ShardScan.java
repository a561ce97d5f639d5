/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.util.Comparator.comparing;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.airlift.slice.Slice;
import io.hudinative.format.Cancellation;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.storage.EmbeddedBytes;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Streams all records of one file group of the metadata table. It merges the sorted layers, and holds a block of each.
 */
final class ShardScan {
    private static final int WINDOW_BYTES = 1 << 20;

    /** @param value null where the layer deletes the key */
    private record Version(Slice key, int layer, @Nullable Slice value) {}

    private ShardScan() {}

    /**
     * @param layers oldest first
     * @param action takes each key that is not deleted, with its records since the last delete
     */
    static void run(
            TableAccess table,
            List<ShardLayer> layers,
            Function<HFile.Search, Iterator<HFile.Cell>> cells,
            BiConsumer<Slice, List<AvroValue>> action) {
        Map<StoredFile, FileBytes> files = new HashMap<>();
        try {
            List<Iterator<Version>> sorted = new ArrayList<>();
            for (ShardLayer layer : layers) {
                FileBytes file = files.computeIfAbsent(layer.file(), table.storage()::open);
                sorted.add(versions(table, layer, sorted.size(), file, cells));
            }
            PeekingIterator<Version> all = Iterators.peekingIterator(
                    Iterators.mergeSorted(sorted, comparing(Version::key).thenComparingInt(Version::layer)));
            List<AvroValue> records = new ArrayList<>();
            while (all.hasNext()) {
                Cancellation.check();
                Version version = all.next();
                int order = all.hasNext() ? version.key().compareTo(all.peek().key()) : -1;
                checkFormat(order <= 0, "its keys are not sorted");
                if (version.value() == null) {
                    records.clear();
                } else {
                    records.add(
                            AvroValue.of(layers.get(version.layer()).schema().orElseThrow(), version.value()));
                }
                if (order < 0 && !records.isEmpty()) {
                    action.accept(version.key(), records);
                    records.clear();
                }
            }
        } finally {
            files.values().forEach(FileBytes::close);
        }
    }

    private static Iterator<Version> versions(
            TableAccess table,
            ShardLayer layer,
            int number,
            FileBytes file,
            Function<HFile.Search, Iterator<HFile.Cell>> cells) {
        if (layer.records().isEmpty()) {
            return Iterators.transform(layer.deleted().inOrder(), key -> new Version(key, number, null));
        }
        FileBytes content = new PrefetchedBytes(new EmbeddedBytes(file, layer.start(), layer.length()), WINDOW_BYTES);
        HFile.Search search = layer.records()
                .get()
                .search(table.caches(), HFile.Caching.USE_CACHED_BLOCKS, content, SearchMode.EXACT);
        return Iterators.transform(cells.apply(search), cell -> new Version(cell.row(), number, cell.value()));
    }
}
