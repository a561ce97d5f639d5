/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.trino.parquet.ParquetCompressionUtils;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.spi.Page;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * Writes a Parquet file. Trino's writer encodes each row group in memory, and this class lays the column chunks out
 * in the file. That adds what Trino's writer leaves out: a checksum for each page, the page offsets that lookups need,
 * and entries in the footer. It also lets a chunk be taken from another file as it is.
 */
public final class ParquetOutput {
    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

    // Readers judge by this text whether a writer's statistics can be believed. It has the form of Trino's own.
    private static final String CREATED_BY = "parquet-mr-trino version 476 (build trino-hudi-native)";

    // A compaction copies the row groups that no log touches, so they are smallish.
    private static final long ROW_GROUP_BYTES = 48 << 20;

    private final CountingOutputStream out;
    private final ParquetSchema schema;
    private final CompressionCodec codec;
    private final List<RowGroup> rowGroups = new ArrayList<>();
    private final IdentityHashMap<ColumnChunk, OffsetIndex> pageOffsets = new IdentityHashMap<>();
    private KnownColumns known;
    private RowGroupEncoder open;

    /** The stored pages of one column of one row group. */
    public record Chunk(ColumnMetaData metadata, Slice pages) {
        /** Returns the offset of a chunk's first page in its file. */
        public static long start(ColumnMetaData metadata) {
            long dictionary = metadata.getDictionary_page_offset();
            return dictionary > 0
                    ? Math.min(dictionary, metadata.getData_page_offset())
                    : metadata.getData_page_offset();
        }
    }

    public ParquetOutput(OutputStream out, ParquetSchema schema, KnownColumns known, CompressionCodec codec)
            throws IOException {
        this.known = known;
        this.out = new CountingOutputStream(out);
        this.schema = schema;
        this.codec = codec;
        this.out.write(MAGIC);
    }

    /** Returns about how long the file would be if it ended now. */
    public long size() {
        return out.getCount() + (open == null ? 0 : open.encodedBytes());
    }

    public void write(Page page) throws IOException {
        if (page.getPositionCount() == 0) {
            return;
        }
        KnownColumns confirmed = known.confirmedBy(schema.message(), page);
        if (!confirmed.equals(known)) {
            endRowGroup();
            known = confirmed;
        }
        if (open == null) {
            open = new RowGroupEncoder(schema, known, codec);
        }
        open.write(page);
        if (open.rawBytes() >= ROW_GROUP_BYTES) {
            endRowGroup();
        }
    }

    /** Adds a row group that is encoded already, with a chunk for each leaf of the schema. */
    public void copyRowGroup(long rows, Iterator<Chunk> chunks) throws IOException {
        endRowGroup();
        long start = out.getCount();
        List<ColumnChunk> columns = new ArrayList<>();
        for (ColumnDescriptor column : schema.message().getColumns()) {
            columns.add(append(column, chunks.next()));
        }
        long rawBytes = columns.stream()
                .mapToLong(column -> column.getMeta_data().getTotal_uncompressed_size())
                .sum();
        rowGroups.add(new RowGroup(columns, rawBytes, rows)
                .setFile_offset(start)
                .setTotal_compressed_size(out.getCount() - start));
    }

    /** Ends the file, and leaves the stream open. */
    public FileMetaData finish(Map<String, String> entries) throws IOException {
        endRowGroup();
        for (RowGroup group : rowGroups) {
            for (ColumnChunk column : group.getColumns()) {
                column.setOffset_index_offset(out.getCount());
                Util.writeOffsetIndex(pageOffsets.get(column), out);
                column.setOffset_index_length(Math.toIntExact(out.getCount() - column.getOffset_index_offset()));
            }
        }
        long rows = rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum();
        FileMetaData footer = new FileMetaData(1, schema.elements(), rows, rowGroups)
                .setCreated_by(CREATED_BY)
                .setKey_value_metadata(entries.entrySet().stream()
                        .map(entry -> new KeyValue(entry.getKey()).setValue(entry.getValue()))
                        .toList())
                .setColumn_orders(
                        Collections.nCopies(schema.leaves().size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        long start = out.getCount();
        Util.writeFileMetaData(footer, out);
        out.write(Ints.toByteArray(Integer.reverseBytes(Math.toIntExact(out.getCount() - start))));
        out.write(MAGIC);
        return footer;
    }

    private void endRowGroup() throws IOException {
        RowGroupEncoder ended = open;
        open = null;
        if (ended != null) {
            copyRowGroup(ended.rows(), ended.finish().iterator());
        }
    }

    private ColumnChunk append(ColumnDescriptor column, Chunk chunk) throws IOException {
        ColumnMetaData metadata = chunk.metadata().deepCopy();
        metadata.unsetDictionary_page_offset();
        metadata.unsetIndex_page_offset();
        metadata.unsetBloom_filter_offset();
        metadata.unsetBloom_filter_length();
        long start = out.getCount();
        long rows = 0;
        List<PageLocation> locations = new ArrayList<>();
        SliceInput in = chunk.pages().getInput();
        while (in.isReadable()) {
            PageHeader header = Util.readPageHeader(in);
            Slice data = in.readSlice(header.getCompressed_page_size());
            CRC32 checksum = new CRC32();
            checksum.update(data.byteArray(), data.byteArrayOffset(), data.length());
            checkFormat(
                    !header.isSetCrc() || header.getCrc() == (int) checksum.getValue(), "a page fails its checksum");
            long offset = out.getCount();
            Util.writePageHeader(header.setCrc((int) checksum.getValue()), out);
            data.getBytes(0, out, data.length());
            if (header.isSetDictionary_page_header()) {
                metadata.setDictionary_page_offset(offset);
            } else {
                locations.add(new PageLocation(offset, Math.toIntExact(out.getCount() - offset), rows));
                rows += countRows(column, metadata.getCodec(), header, data);
            }
        }
        long length = out.getCount() - start;
        metadata.setData_page_offset(locations.getFirst().getOffset())
                .setTotal_uncompressed_size(
                        metadata.getTotal_uncompressed_size() + length - metadata.getTotal_compressed_size())
                .setTotal_compressed_size(length);
        ColumnChunk stored = new ColumnChunk(0).setMeta_data(metadata);
        pageOffsets.put(stored, new OffsetIndex(locations));
        return stored;
    }

    /** In a list or a map a row has many values, and begins where the repetition level is zero. */
    private static int countRows(ColumnDescriptor column, CompressionCodec codec, PageHeader header, Slice data)
            throws IOException {
        if (header.isSetData_page_header_v2()) {
            return header.getData_page_header_v2().getNum_rows();
        }
        int values = header.getData_page_header().getNum_values();
        if (column.getMaxRepetitionLevel() == 0) {
            return values;
        }
        Slice page = ParquetCompressionUtils.decompress(
                new ParquetDataSourceId("a new file"), codec, data, header.getUncompressed_page_size());
        RunLengthBitPackingHybridDecoder levels = new RunLengthBitPackingHybridDecoder(
                BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel()),
                page.slice(Integer.BYTES, page.getInt(0)).getInput());
        int rows = 0;
        for (int value = 0; value < values; value++) {
            rows += levels.readInt() == 0 ? 1 : 0;
        }
        return rows;
    }
}
