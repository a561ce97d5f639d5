/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.metadata.encoding.MalformedException.checkFormat;
import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.io.CountingInputStream;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.metadata.encoding.Gzip;
import io.hudinative.reader.Reservation;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.reader.ChunkedInputStream;
import java.io.IOException;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Shows Trino's Parquet reader some gzip column chunks as uncompressed, so that {@link Gzip} inflates them and not the JDK.
 * The reader skips pages of a lazy column without inflating them, which this cannot, so it is for columns that are read through.
 */
final class InflatedChunks {
    private final BlockMetadata group;
    private final RangeSet<Long> inflated = TreeRangeSet.create();
    private final long maxPageBytes;

    InflatedChunks(BlockMetadata stored, Predicate<ColumnPath> readThrough, ParquetReaderOptions options) {
        this.maxPageBytes = options.getMaxPageReadSize().toBytes();
        List<ColumnChunkMetadata> chunks = new ArrayList<>();
        for (ColumnChunkMetadata chunk : stored.columns()) {
            boolean applies = chunk.getCodec() == CompressionCodecName.GZIP
                    && chunk.getEncodingStats() != null
                    && !chunk.getEncodingStats().usesV2Pages()
                    && readThrough.test(chunk.getPath());
            if (applies) {
                inflated.add(com.google.common.collect.Range.closedOpen(
                        chunk.getStartingPos(), chunk.getStartingPos() + chunk.getTotalSize()));
            }
            chunks.add(applies ? asUncompressed(chunk) : chunk);
        }
        this.group = new BlockMetadata(stored.fileRowCountOffset(), stored.rowCount(), chunks);
    }

    private static ColumnChunkMetadata asUncompressed(ColumnChunkMetadata chunk) {
        return ColumnChunkMetadata.get(
                chunk.getPath(),
                chunk.getPrimitiveType(),
                CompressionCodecName.UNCOMPRESSED,
                chunk.getEncodingStats(),
                chunk.getEncodings(),
                chunk.getStatistics(),
                chunk.getFirstDataPageOffset(),
                chunk.getDictionaryPageOffset(),
                chunk.getValueCount(),
                chunk.getTotalSize(),
                chunk.getTotalUncompressedSize());
    }

    /** The row group as the reader is to see it. */
    BlockMetadata group() {
        return group;
    }

    /** The bytes that go with {@link #group}. */
    ParquetDataSource source(ParquetDataSource stored) {
        return new ParquetDataSource() {
            @Override
            public <K> Map<K, ChunkedInputStream> planRead(
                    ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory) {
                return ImmutableMap.copyOf(Maps.transformEntries(
                        stored.planRead(ranges, memory),
                        (key, stream) ->
                                inflated.contains(ranges.get(key).getFirst().offset())
                                        ? new ChunkedInputStream(new Pages(
                                                stream,
                                                ranges.get(key).stream()
                                                        .mapToLong(DiskRange::length)
                                                        .sum(),
                                                new Reservation(memory.newLocalMemoryContext(
                                                        InflatedChunks.class.getSimpleName()))))
                                        : stream));
            }

            @Override
            public ParquetDataSourceId getId() {
                return stored.getId();
            }

            @Override
            public long getReadBytes() {
                return stored.getReadBytes();
            }

            @Override
            public long getReadTimeNanos() {
                return stored.getReadTimeNanos();
            }

            @Override
            public long getEstimatedSize() {
                return stored.getEstimatedSize();
            }

            @Override
            public Slice readTail(int length) throws IOException {
                return stored.readTail(length);
            }

            @Override
            public Slice readFully(long position, int length) throws IOException {
                return stored.readFully(position, length);
            }
        };
    }

    /** Each page's header and then its data, made as the reader asks. It only ever iterates them, once. */
    private final class Pages extends AbstractCollection<ChunkReader> {
        private final ChunkedInputStream stored;
        private final Reservation memory;
        private long remaining;
        private Slice data = EMPTY_SLICE;

        Pages(ChunkedInputStream stored, long length, Reservation memory) {
            this.stored = stored;
            this.remaining = length;
            this.memory = memory;
        }

        @Override
        public int size() {
            return Integer.MAX_VALUE;
        }

        @Override
        public Iterator<ChunkReader> iterator() {
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return remaining > 0 || data.length() > 0;
                }

                @Override
                public ChunkReader next() {
                    return new Piece();
                }
            };
        }

        private Slice nextPiece() throws IOException {
            if (data.length() > 0) {
                Slice piece = data;
                data = EMPTY_SLICE;
                return piece;
            }
            CountingInputStream counted = new CountingInputStream(stored);
            PageHeader header = Util.readPageHeader(counted);
            int size = header.getUncompressed_page_size();
            remaining -= counted.getCount() + header.getCompressed_page_size();
            checkFormat(remaining >= 0 && header.getCompressed_page_size() >= 0, "a page runs past its column");
            checkFormat(size <= maxPageBytes, "a page is larger than parquet.max-page-read-size");
            Slice compressed = stored.getSlice(header.getCompressed_page_size());
            data = size == 0 ? EMPTY_SLICE : wrappedBuffer(Gzip.inflate(compressed, size));
            memory.setBytes(size);
            DynamicSliceOutput rewritten = new DynamicSliceOutput(toIntExact(counted.getCount()) + Long.BYTES);
            Util.writePageHeader(header.setCompressed_page_size(size), rewritten);
            return rewritten.slice();
        }

        private final class Piece implements ChunkReader {
            private boolean read;

            @Override
            public long getDiskOffset() {
                return 0;
            }

            @Override
            public Slice read() throws IOException {
                read = true;
                return nextPiece();
            }

            /** A piece that is freed unread means that the stream is being closed. */
            @Override
            public void free() {
                if (!read || (remaining == 0 && data.length() == 0)) {
                    remaining = 0;
                    data = EMPTY_SLICE;
                    stored.close();
                    memory.setBytes(0);
                }
            }
        }
    }
}
