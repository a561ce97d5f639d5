/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.reader.context.Reservation;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import java.util.List;

/**
 * Where the record keys lay in the last of a table's files that had to be searched from end to end, as shares of its length.
 * A table's files are laid out alike, so the next one's keys can be fetched with its footer, a round trip sooner.
 */
record KeyColumnSpan(double start, double end) {
    private static final CacheType<String, KeyColumnSpan> LAST =
            new CacheType<>("keyColumnSpans", (table, _) -> estimatedSizeOf(table));
    private static final double MARGIN = 0.02;
    private static final int MAX_BYTES = KeySearch.MAX_REQUESTS * KeySearch.MAX_REQUEST_BYTES;
    private static final int MIN_REQUEST_BYTES = 512 << 10;

    /** @param searchedBytes how much of the column the search had to read */
    static void note(ParquetFile file, List<ColumnChunkMetadata> chunks, long searchedBytes) {
        WeighedCache<String, KeyColumnSpan> last = file.table().cache(LAST);
        if (chunks.size() != 1 || searchedBytes < chunks.getFirst().getTotalSize()) {
            last.invalidate(file.table().storage().cacheScope());
            return;
        }
        double length = file.bytes().length();
        long start = chunks.getFirst().getStartingPos();
        last.put(
                file.table().storage().cacheScope(),
                new KeyColumnSpan(start / length, (start + searchedBytes) / length));
    }

    /** A wrong guess only costs its bytes. */
    static void fetchWithFooter(ParquetFile file, Reservation memory) {
        KeyColumnSpan span = file.table()
                .cache(LAST)
                .getIfPresent(file.table().storage().cacheScope())
                .orElse(null);
        if (span == null || file.footerAtHand()) {
            return;
        }
        long from = (long) (Math.max(0, span.start() - MARGIN) * file.bytes().length());
        long bytes = (long) (Math.min(1, span.end() + MARGIN) * file.bytes().length()) - from;
        if (bytes >= MIN_REQUEST_BYTES && bytes <= MAX_BYTES) {
            memory.setBytes(bytes);
            file.fetchFooterAnd(from, (int) bytes, Math.min(KeySearch.MAX_REQUESTS, (int) bytes / MIN_REQUEST_BYTES));
        }
    }
}
