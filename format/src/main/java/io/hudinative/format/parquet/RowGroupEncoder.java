/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Iterables;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.units.DataSize;
import io.hudinative.adapter.ParquetCalls;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.schema.Type;

/** Encodes one row group in memory, with Trino's writer. Columns whose values are known beforehand bypass that writer. */
final class RowGroupEncoder {
    // A lookup inflates one page, so pages are smallish.
    private static final int PAGE_ROWS = 10_000;
    private static final int BATCH_ROWS = 1_000;

    private final ParquetSchema schema;
    private final KnownColumns known;
    private final int[] encodedChannels;
    private final DynamicSliceOutput file = new DynamicSliceOutput(1024);
    private final ParquetWriter writer;
    private int rows;
    private long rawBytes;

    RowGroupEncoder(ParquetSchema schema, KnownColumns known, CompressionCodec codec) {
        this.schema = schema;
        this.known = known;
        ParquetSchema encoded = schema.without(known.names());
        this.encodedChannels = encoded.message().getFields().stream()
                .map(Type::getName)
                .mapToInt(schema.message()::getFieldIndex)
                .toArray();
        ParquetWriterOptions options = ParquetCalls.writerOptions()
                .setMaxBlockSize(DataSize.ofBytes(Integer.MAX_VALUE))
                .setMaxPageValueCount(PAGE_ROWS)
                .setBatchSize(BATCH_ROWS)
                .build();
        this.writer = new ParquetWriter(
                file,
                encoded.withLocalTimestamps(),
                encoded.leaves(),
                options,
                codec,
                "",
                Optional.empty(),
                Optional.empty());
    }

    void write(Page page) throws IOException {
        writer.write(page.getColumns(encodedChannels));
        rows += page.getPositionCount();
        rawBytes += page.getSizeInBytes();
    }

    int rows() {
        return rows;
    }

    long rawBytes() {
        return rawBytes;
    }

    /** Returns about how many bytes the row group takes. A copied column is taken to be of the average size. */
    long encodedBytes() {
        return ParquetCalls.bufferedBytes(writer)
                * (encodedChannels.length + known.copies().size())
                / encodedChannels.length;
    }

    /** Returns a chunk for each leaf of the schema. */
    List<ParquetOutput.Chunk> finish() throws IOException {
        writer.close();
        Map<List<String>, ParquetOutput.Chunk> chunks = new HashMap<>();
        for (ColumnChunk column : Iterables.getOnlyElement(
                        writer.getFileMetaData().getRow_groups())
                .getColumns()) {
            ColumnMetaData chunk = column.getMeta_data();
            chunks.put(
                    chunk.getPath_in_schema(),
                    new ParquetOutput.Chunk(
                            chunk,
                            file.slice()
                                    .slice(
                                            Math.toIntExact(ParquetOutput.Chunk.start(chunk)),
                                            Math.toIntExact(chunk.getTotal_compressed_size()))));
        }
        for (Map.Entry<String, String> constant : known.constants().entrySet()) {
            chunks.put(
                    List.of(constant.getKey()),
                    ConstantChunk.of(constant.getKey(), utf8Slice(constant.getValue()), rows));
        }
        known.copies().forEach((copy, original) -> {
            ParquetOutput.Chunk chunk = chunks.get(List.of(original));
            chunks.put(
                    List.of(copy),
                    new ParquetOutput.Chunk(
                            chunk.metadata().deepCopy().setPath_in_schema(List.of(copy)), chunk.pages()));
        });
        return schema.message().getColumns().stream()
                .map(leaf -> chunks.get(List.of(leaf.getPath())))
                .toList();
    }
}
