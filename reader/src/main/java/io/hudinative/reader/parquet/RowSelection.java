/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static java.lang.Math.toIntExact;
import static java.util.Comparator.comparingLong;

import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.metadata.slice.SlicePart;
import io.trino.parquet.metadata.BlockMetadata;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Which rows of a Parquet file to return: those of one part that are not dead, and are among {@code only} if given. */
public record RowSelection(SlicePart part, Optional<RoaringBitmap> only, RoaringBitmap dead) {
    public static final RowSelection ALL = new RowSelection(SlicePart.WHOLE, Optional.empty(), new RoaringBitmap());

    public static RowSelection of(RoaringBitmap rows) {
        return new RowSelection(SlicePart.WHOLE, Optional.of(rows), new RoaringBitmap());
    }

    public RowSelection among(RoaringBitmap rows) {
        return new RowSelection(part, Optional.of(rows), dead);
    }

    /** The first row of a part. It moves to the start of a row group where one is near. */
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
