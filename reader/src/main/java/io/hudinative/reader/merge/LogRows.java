/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import com.google.common.base.Suppliers;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.parquet.BaseFileReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows that a resolved slice gets from its logs: first the live records, which are returned as they are
 * stored, and then the patched rows, which are combined from several versions.
 */
public record LogRows(
        ReadContext context,
        FileSlice slice,
        SliceLogs logs,
        Optional<BaseFileReader> base,
        ResolvedSlice resolved,
        List<ColumnReference> columns) {
    private static final int PATCHES_PER_BATCH = 8192;
    // Logs that are streamed are read again for every batch, so their batches are larger, at the cost of memory.
    private static final int STREAMED_PATCHES_PER_BATCH = 65_536;

    /** Gives a place of a log record, or a negative number if the record has none. */
    private interface Places {
        int of(RowPlace place, int block, int record);
    }

    /**
     * @param keys for a lookup, gives the records of the n-th block that may have a wanted key. Rows with other keys
     *     may then be left out
     */
    public PageStream read(Optional<IntFunction<RoaringBitmap>> keys) {
        List<LogSource> blocks = logs.blocks();
        List<ColumnReference> data = RowPlace.dataColumns(columns);
        List<Supplier<int[]>> baseRows = blocks.stream()
                .<Supplier<int[]>>map(block -> Suppliers.memoize(() -> block.positions(base.orElseThrow())))
                .toList();
        Places places = (place, block, record) -> switch (place) {
            case LOG_BLOCK -> block;
            case NUMBER -> record;
            case BASE_ROW -> resolved.byPosition() ? baseRows.get(block).get()[record] : -1;
        };
        Patches patches = resolved.patches();
        List<Supplier<PageStream>> parts = new ArrayList<>();
        List<RoaringBitmap> candidates = new ArrayList<>();
        for (int index = 0; index < blocks.size(); index++) {
            LogSource block = blocks.get(index);
            RoaringBitmap live = resolved.live().get(index);
            if (keys.isPresent()) {
                boolean hasRows = patches.count() > 0 || !live.isEmpty();
                candidates.add(hasRows ? keys.get().apply(index) : new RoaringBitmap());
            }
            RoaringBitmap wanted = keys.isPresent() ? RoaringBitmap.and(live, candidates.get(index)) : live;
            if (!wanted.isEmpty()) {
                int blockIndex = index;
                parts.add(() -> {
                    if (keys.isEmpty()) {
                        block.load(data);
                    }
                    Supplier<int[]> records = Suppliers.memoize(wanted::toArray);
                    return RowPlace.addTo(
                            block.read(data, wanted),
                            columns,
                            (place, row) -> places.of(place, blockIndex, records.get()[row]));
                });
            }
        }

        int[] chosen = keys.isEmpty() ? patches.inBaseOrder() : patchesOf(candidates);
        if (chosen.length > 0) {
            RowPatcher patcher = context.definition().merge().payloadClass().isPresent()
                    ? new PayloadPatcher(context, slice.partition(), data)
                    : new FillPatcher(context.definition().merge(), resolved.fill(), data);
            int batchSize = logs.fitsMemory() ? PATCHES_PER_BATCH : STREAMED_PATCHES_PER_BATCH;
            for (int start = 0; start < chosen.length; start += batchSize) {
                int[] batch = Arrays.copyOfRange(chosen, start, Math.min(chosen.length, start + batchSize));
                parts.add(() -> patch(patcher, batch, keys.isEmpty(), places));
            }
        }
        return PageStream.concat(parts);
    }

    private int[] patchesOf(List<RoaringBitmap> candidates) {
        Patches patches = resolved.patches();
        if (candidates.stream().allMatch(RoaringBitmap::isEmpty)) {
            return new int[0];
        }
        IntPredicate wanted = source -> candidates.get(patches.block(source)).contains(patches.record(source));
        return IntStream.range(0, patches.count())
                .filter(patch -> wanted.test(patches.logSource(patch)))
                .toArray();
    }

    private PageStream patch(RowPatcher patcher, int[] batch, boolean scanning, Places places) {
        Reservation memory = context.reserve(LogRows.class);
        Patches patches = resolved.patches();
        PatchSources sources = new PatchSources(logs.blocks(), base, patches, batch, patcher.sourceColumns(), scanning);
        memory.setBytes(sources.retainedBytes());
        Function<RowPatcher.PatchedRows, Supplier<PageStream>> withPlaces =
                rows -> () -> RowPlace.addTo(PageStream.of(rows.page()), columns, (place, row) -> {
                    int source = patches.logSource(rows.patches().get(row));
                    return places.of(place, patches.block(source), patches.record(source));
                });
        return PageStream.concat(patcher.patch(sources).stream().map(withPlaces).toList())
                .onClose(memory::close);
    }
}
