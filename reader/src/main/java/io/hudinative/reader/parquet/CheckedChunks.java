/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.airlift.slice.Slice;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.reader.context.Reservation;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.reader.ChunkedInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Sits between Trino's Parquet reader and a row group, to verify the page checksums that the reader ignores.
 *
 * <p>It also presents some gzip column chunks as uncompressed, and inflates their pages with {@link Gzip}, which is
 * faster than the JDK. That is done only for columns that will be read in full, because Trino's reader can skip the
 * pages of a lazy column without inflating them at all.
 */
final class CheckedChunks {
    private final BlockMetadata group;
    private final RangeSet<Long> inflated = TreeRangeSet.create();
    private final long maxPageBytes;

    CheckedChunks(BlockMetadata stored, Predicate<ColumnPath> readThrough, ParquetReaderOptions options) {
        this.maxPageBytes = ParquetCalls.maxPageBytes(options);
        List<ColumnChunkMetadata> chunks = new ArrayList<>();
        for (ColumnChunkMetadata chunk : stored.columns()) {
            boolean applies = chunk.getCodec() == CompressionCodecName.GZIP
                    && chunk.getEncodingStats() != null
                    && !chunk.getEncodingStats().usesV2Pages()
                    && readThrough.test(chunk.getPath());
            if (applies) {
                inflated.add(Range.closedOpen(chunk.getStartingPos(), chunk.getStartingPos() + chunk.getTotalSize()));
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

    /** Returns the row group's metadata as Trino's reader must see it. */
    BlockMetadata group() {
        return group;
    }

    /** Wraps a data source, so that it returns checked pages in the form that {@link #group} describes. */
    ParquetDataSource source(ParquetDataSource stored) {
        return new ParquetDataSource() {
            @Override
            public <K> Map<K, ChunkedInputStream> planRead(
                    ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory) {
                return ImmutableMap.copyOf(Maps.transformEntries(stored.planRead(ranges, memory), (key, stream) -> {
                    long length = ranges.get(key).stream()
                            .mapToLong(ParquetCalls::length)
                            .sum();
                    boolean inflate = inflated.contains(
                            ParquetCalls.offset(ranges.get(key).getFirst()));
                    Reservation buffer = new Reservation(memory.newLocalMemoryContext("CheckedPages"));
                    return new ChunkedInputStream(new CheckedPages(stream, length, inflate, maxPageBytes, buffer));
                }));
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
}
