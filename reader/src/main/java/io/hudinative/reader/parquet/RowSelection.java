/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static java.lang.Math.toIntExact;
import static java.util.Comparator.comparingLong;

import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.metadata.slice.SlicePart;
import io.trino.parquet.metadata.BlockMetadata;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of a file to read.
 *
 * @param part the share of the file that a split covers
 * @param only if present, no other rows are read
 * @param dead rows to leave out, because the logs replace or delete them
 */
public record RowSelection(SlicePart part, Optional<RoaringBitmap> only, RoaringBitmap dead) {
    public static final RowSelection ALL = new RowSelection(SlicePart.WHOLE, Optional.empty(), new RoaringBitmap());

    public static RowSelection of(RoaringBitmap rows) {
        return new RowSelection(SlicePart.WHOLE, Optional.of(rows), new RoaringBitmap());
    }

    public RowSelection among(RoaringBitmap rows) {
        return new RowSelection(part, Optional.of(rows), dead);
    }

    /**
     * Returns the first row of a part. Parts have about equal row counts, but a boundary moves to the start of a nearby
     * row group, so that two splits do not both read that group.
     */
    int partStart(ParquetFooter footer, int index) {
        long even = footer.rowCount() * index / part.count();
        long slack = footer.rowCount() / part.count() / 4;
        return toIntExact(footer.rowGroups().stream()
                .map(BlockMetadata::fileRowCountOffset)
                .filter(start -> Math.abs(start - even) <= slack && index < part.count())
                .min(comparingLong(start -> Math.abs(start - even)))
                .orElse(even));
    }
}
