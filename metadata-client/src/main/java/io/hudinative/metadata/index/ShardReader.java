/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.storage.EmbeddedBytes;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.avro.Schema;

/**
 * Reads keys from one file group of the metadata table. The blocks that they need are fetched together, and neighbours
 * in one request.
 */
final class ShardReader implements AutoCloseable {
    private static final int FETCH_AHEAD_BYTES = 8 << 20;
    private static final int MAX_REQUEST_BYTES = 4 << 20;
    // Reading and discarding a gap of this size costs less than another request.
    private static final int MAX_GAP_BYTES = 512 << 10;

    private final TableAccess table;
    private final SearchMode match;
    private final List<OpenLayer> layers;

    /** @param search empty if the layer holds deleted keys */
    private record OpenLayer(ShardLayer layer, PrefetchedBytes bytes, Optional<HFile.Search> search) {}

    private record Request(OpenLayer layer, long start, long end) {}

    ShardReader(TableAccess table, List<ShardLayer> layers, SearchMode match, HFile.Caching caching) {
        this.table = table;
        this.match = match;
        this.layers = layers.stream()
                .map(layer -> {
                    PrefetchedBytes bytes = new PrefetchedBytes(table.storage().open(layer.file()));
                    layer.content().ifPresent(content -> bytes.keep(layer.start(), content));
                    FileBytes content = new EmbeddedBytes(bytes, layer.start(), layer.length());
                    return new OpenLayer(
                            layer,
                            bytes,
                            layer.records().map(file -> file.search(table.caches(), caching, content, match)));
                })
                .toList();
    }

    /** @param found is called for each key that has matches, with the matching records by their full keys */
    <T> void read(List<Slice> sorted, MetadataTable.RecordMerger<T> merger, BiConsumer<String, Map<String, T>> found) {
        for (int next = 0, end = 0; next < sorted.size(); next++) {
            end = next < end ? end : fetchAhead(sorted, next);
            Map<String, T> records = read(sorted.get(next), merger);
            if (!records.isEmpty()) {
                found.accept(sorted.get(next).toStringUtf8(), records);
            }
        }
    }

    private <T> Map<String, T> read(Slice key, MetadataTable.RecordMerger<T> merger) {
        Map<String, T> records = new HashMap<>();
        for (OpenLayer open : layers) {
            if (open.search().isEmpty()) {
                open.layer().deleted().matching(key, match).forEach(deleted -> records.remove(deleted.toStringUtf8()));
                continue;
            }
            Schema schema = open.layer().schema().orElseThrow();
            table.parse(open.layer().file().path(), () -> {
                open.search()
                        .get()
                        .find(
                                key,
                                (row, value) -> records.compute(
                                        row.toStringUtf8(),
                                        (_, older) -> merger.apply(older, AvroValue.of(schema, value))));
                return records;
            });
        }
        return records;
    }

    /** Returns the bytes that reading the keys would fetch if nothing were cached. */
    long storedBytes(List<Slice> keys) {
        return layers.stream()
                .mapToLong(open -> keys.stream()
                        .flatMap(key -> locate(open, key).stream())
                        .distinct()
                        .mapToLong(HFile.Extent::size)
                        .sum())
                .sum();
    }

    /**
     * Fetches the blocks of the next keys, and returns the position of the first key whose blocks were left for later.
     */
    private int fetchAhead(List<Slice> sorted, int from) {
        IdentityHashMap<OpenLayer, List<Request>> requests = new IdentityHashMap<>();
        long bytes = 0;
        int end = from;
        for (; end < sorted.size() && bytes < FETCH_AHEAD_BYTES; end++) {
            for (OpenLayer open : layers) {
                for (HFile.Extent block : locate(open, sorted.get(end))) {
                    if (!open.search().orElseThrow().atHand(block)) {
                        bytes += add(requests.computeIfAbsent(open, _ -> new ArrayList<>()), open, block);
                    }
                }
            }
        }
        List<Request> all = requests.values().stream().flatMap(List::stream).toList();
        layers.stream()
                .filter(open -> open.layer().content().isEmpty())
                .forEach(open -> open.bytes().forget());
        List<Slice> fetched = table.parallel().map(all, request -> {
            StoredFile file = request.layer().layer().file();
            return table.parse(
                    file.path(),
                    () -> table.storage()
                            .read(file, request.start(), Ints.saturatedCast(request.end() - request.start())));
        });
        Streams.forEachPair(
                all.stream(),
                fetched.stream(),
                (request, content) -> request.layer().bytes().keep(request.start(), content));
        return end;
    }

    /** Adds a block to the last request or to a new one, and returns how many more bytes will be fetched. */
    private static long add(List<Request> requests, OpenLayer open, HFile.Extent block) {
        long start = open.layer().start() + block.offset();
        long end = start + block.size();
        Request last = requests.isEmpty() ? null : requests.getLast();
        if (last != null && start >= last.start() && end <= last.end()) {
            return 0;
        }
        if (last != null
                && start >= last.end()
                && start - last.end() <= MAX_GAP_BYTES
                && end - last.start() <= MAX_REQUEST_BYTES) {
            requests.set(requests.size() - 1, new Request(open, last.start(), end));
            return end - last.end();
        }
        requests.add(new Request(open, start, end));
        return block.size();
    }

    private List<HFile.Extent> locate(OpenLayer open, Slice key) {
        return open.search().isEmpty() || open.layer().content().isPresent()
                ? List.of()
                : table.parse(
                        open.layer().file().path(), () -> open.search().get().locate(key));
    }

    @Override
    public void close() {
        layers.forEach(open -> open.bytes().close());
    }
}
