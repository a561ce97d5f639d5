/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Writes an optional text column that has one value in all rows, such as the file's own name, without a step for each row. */
public final class ConstantChunk {
    private ConstantChunk() {}

    /** Returns a dictionary of the one value, and a page of one run. They are too short to be worth compressing. */
    public static ParquetOutput.Chunk of(String column, Slice value, int rows) throws IOException {
        DynamicSliceOutput pages = new DynamicSliceOutput(value.length() + 100);
        int dictionaryBytes = Integer.BYTES + value.length();
        Util.writePageHeader(
                new PageHeader(PageType.DICTIONARY_PAGE, dictionaryBytes, dictionaryBytes)
                        .setDictionary_page_header(new DictionaryPageHeader(1, Encoding.PLAIN_DICTIONARY)),
                pages);
        pages.appendInt(value.length()).writeBytes(value);

        // The page has the definition levels, which say that no row is null, and then the width and the run of the
        // dictionary's id.
        Slice levels = run(1, rows);
        Slice data = new DynamicSliceOutput(32)
                .appendInt(levels.length())
                .appendBytes(levels)
                .appendByte(1)
                .appendBytes(run(0, rows))
                .slice();
        long dataOffset = pages.size();
        Util.writePageHeader(
                new PageHeader(PageType.DATA_PAGE, data.length(), data.length())
                        .setData_page_header(
                                new DataPageHeader(rows, Encoding.PLAIN_DICTIONARY, Encoding.RLE, Encoding.RLE)),
                pages);
        pages.writeBytes(data);

        ColumnMetaData metadata = new ColumnMetaData(
                        Type.BYTE_ARRAY,
                        List.of(Encoding.PLAIN_DICTIONARY, Encoding.RLE),
                        List.of(column),
                        CompressionCodec.UNCOMPRESSED,
                        rows,
                        pages.size(),
                        pages.size(),
                        dataOffset)
                .setStatistics(new Statistics()
                        .setNull_count(0)
                        .setMin_value(value.getBytes())
                        .setMax_value(value.getBytes()))
                .setEncoding_stats(List.of(
                        new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN_DICTIONARY, 1),
                        new PageEncodingStats(PageType.DATA_PAGE, Encoding.PLAIN_DICTIONARY, 1)));
        return new ParquetOutput.Chunk(metadata, pages.slice());
    }

    private static Slice run(int bit, int count) throws IOException {
        DynamicSliceOutput run = new DynamicSliceOutput(8);
        BytesUtils.writeUnsignedVarInt(count << 1, run);
        return run.appendByte(bit).slice();
    }
}
