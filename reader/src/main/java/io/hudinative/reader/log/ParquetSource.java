/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import static java.lang.Math.toIntExact;

import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.ParquetScan;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.parquet.ParquetReaderOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Reads a Parquet data block, which is a complete Parquet file embedded in the log. */
final class ParquetSource extends LogSource {
    private final ParquetFile file;

    ParquetSource(Origin origin) {
        super(origin);
        this.file = ParquetFile.inLog(
                origin.context().table(), origin.file().file(), origin.block().contentOffset(), content());
    }

    @Override
    int readCount() {
        return file.guard(() -> toIntExact(file.footer().rowCount()));
    }

    @Override
    long bufferBytes() {
        return 0;
    }

    @Override
    public boolean has(ColumnReference column) {
        return binder().has(column);
    }

    private ColumnBinder binder() {
        return binder(file.footer().type(), LegacyCalendar.of(file.footer().properties()));
    }

    @Override
    PageStream decode(List<ColumnReference> columns, Optional<RoaringBitmap> records, int pageRows) {
        ReadContext context = origin.context();
        RowSelection rows = new RowSelection(SlicePart.WHOLE, records, new RoaringBitmap());
        ParquetReaderOptions options = context.options().parquet();
        return file.guard(
                () -> new ParquetScan(file, binder().bind(columns), Map.of(), rows, options, context.memory()));
    }
}
