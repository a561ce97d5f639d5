/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import io.hudinative.format.Cancellation;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.DataFiles;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.hudinative.reader.parquet.StoredRows;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** Reads base files and logs on behalf of {@link FileFacts}, whose module cannot decode rows itself. */
public record SliceFiles(ReadContext context) implements DataFiles {
    public static FileFacts facts(ReadContext context) {
        return new FileFacts(context.table(), context.definition(), new SliceFiles(context));
    }

    @Override
    public boolean visitStored(FileSlice slice, List<ColumnReference> columns, long limit, Predicate<Page> visitor) {
        List<ColumnReference> dataColumns = columns.stream()
                .filter(column -> !MetaColumns.contains(column.root().name()))
                .toList();
        SliceLogs.Access access = limit == Long.MAX_VALUE ? SliceLogs.Access.ALL_RECORDS : SliceLogs.Access.FEW_RECORDS;
        long left = limit;
        if (slice.base().isPresent()) {
            try (BaseFileReader base = new BaseFileReader(context, slice, 0)) {
                if (!visit(base, columns, left, visitor)) {
                    return false;
                }
                left -= base.rowCount();
            }
        }
        if (left <= 0) {
            return true;
        }
        try (SliceLogs logs = SliceLogs.open(context, slice, access)) {
            for (LogSource block : logs.blocks()) {
                boolean lacksEveryColumn = block.block().partial()
                        && !dataColumns.isEmpty()
                        && dataColumns.stream().noneMatch(block::has);
                if (left > 0 && !block.deletes() && !lacksEveryColumn) {
                    if (!visit(block, columns, left, visitor)) {
                        return false;
                    }
                    left -= block.rowCount();
                }
            }
        }
        return true;
    }

    @Override
    public void visitMerged(FileSlice slice, List<ColumnReference> columns, Consumer<Page> action) {
        SliceReader.open(context, SliceRequest.whole(slice, columns)).forEach(page -> action.accept(page.getPage()));
    }

    @Override
    public boolean storesAlike(FileSlice slice, ColumnReference one, ColumnReference other) {
        try (BaseFileReader base = new BaseFileReader(context, slice, 0)) {
            return base.storesAlike(one, other);
        }
    }

    /**
     * Returns a lower bound of the slice's row count without a merge. Each log entry can delete at most one base row.
     */
    @Override
    public long countCertainRows(FileSlice slice) {
        try (SliceLogs logs = SliceLogs.open(context, slice, SliceLogs.Access.FEW_RECORDS);
                BaseFileReader base = new BaseFileReader(context, slice, 0)) {
            return Math.max(0, base.rowCount() - LogSource.count(logs.blocks()));
        }
    }

    private static boolean visit(StoredRows file, List<ColumnReference> columns, long limit, Predicate<Page> visitor) {
        RowSelection rows =
                limit >= file.rowCount() ? RowSelection.ALL : RowSelection.of(RoaringBitmap.bitmapOfRange(0, limit));
        try (PageStream pages = file.scan(columns, TupleDomain.all(), rows)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                Cancellation.check();
                if (!visitor.test(page.getPage())) {
                    return false;
                }
            }
            return true;
        }
    }
}
