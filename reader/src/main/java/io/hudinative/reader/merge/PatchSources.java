/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.hudinative.reader.parquet.StoredRows;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Reads, from the base file and the logs, the versions that one batch of patched rows is made of. */
final class PatchSources {
    private final List<LogSource> blocks;
    private final Patches patches;
    private final int[] batch;
    // In both arrays, index 0 is the base file, and index n + 1 is log block n.
    private final int[][] records;
    private final Page[] pages;

    /**
     * @param scanning whether later batches will need other records of the same blocks, so that decoding them whole
     *     pays
     */
    PatchSources(
            List<LogSource> blocks,
            Optional<BaseFileReader> base,
            Patches patches,
            int[] batch,
            List<ColumnReference> columns,
            boolean scanning) {
        this.blocks = blocks;
        this.patches = patches;
        this.batch = batch;
        List<RoaringBitmap> wanted =
                Stream.generate(RoaringBitmap::new).limit(blocks.size() + 1L).toList();
        for (int patch : batch) {
            for (int source = patches.start(patch); source < patches.end(patch); source++) {
                wanted.get(patches.block(source) + 1).add(patches.record(source));
            }
        }
        this.records = wanted.stream().map(RoaringBitmap::toArray).toArray(int[][]::new);
        this.pages = new Page[records.length];
        List<Type> types = Blocks.types(columns);
        for (int index = 0; index < pages.length; index++) {
            if (wanted.get(index).isEmpty()) {
                continue;
            }
            if (index > 0 && scanning) {
                blocks.get(index - 1).load(columns);
            }
            StoredRows file = index == 0 ? base.orElseThrow() : blocks.get(index - 1);
            pages[index] = file.scan(columns, TupleDomain.all(), RowSelection.of(wanted.get(index)))
                    .collect(types);
        }
    }

    Patches patches() {
        return patches;
    }

    int[] batch() {
        return batch;
    }

    List<LogSource> blocks() {
        return blocks;
    }

    Page page(int source) {
        return pages[patches.block(source) + 1];
    }

    int position(int source) {
        return Arrays.binarySearch(records[patches.block(source) + 1], patches.record(source));
    }

    long retainedBytes() {
        return Arrays.stream(pages)
                .filter(Objects::nonNull)
                .mapToLong(Page::getRetainedSizeInBytes)
                .sum();
    }
}
