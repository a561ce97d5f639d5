/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static org.joda.time.DateTimeZone.UTC;

import io.airlift.compress.v3.Decompressor;
import io.airlift.compress.v3.deflate.DeflateDecompressor;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.BloomFilterStore;
import io.trino.parquet.Column;
import io.trino.parquet.DataPageV1;
import io.trino.parquet.DiskRange;
import io.trino.parquet.Page;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetEncoding;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.predicate.PredicateUtils;
import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.MetadataReader;
import io.trino.parquet.reader.PageReader;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.parquet.reader.TrinoColumnIndexStore;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.zip.Deflater;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;

/** Makes the calls into Trino's Parquet library that differ between releases. */
public final class ParquetCalls {
    private ParquetCalls() {}

    /** The library of Trino 476 has no limit for footers or pages, so the defaults of later releases apply. */
    public static DataSize maxFooterSize(ParquetReaderOptions options) {
        return DataSize.of(15, DataSize.Unit.MEGABYTE);
    }

    public static long maxPageBytes(ParquetReaderOptions options) {
        return 500L << 20;
    }

    public static ParquetMetadata readFooter(ParquetDataSource source, DataSize maxSize, Decryption keys)
            throws IOException {
        Slice trailer = source.readTail(8);
        if (trailer.toStringAscii(4, 4).equals("PARE")) {
            throw Decryption.unsupported(source);
        }
        // The library would read a footer of any length.
        if (trailer.getInt(0) > maxSize.toBytes()) {
            throw new ParquetCorruptionException(source.getId(), "its footer is too long");
        }
        ParquetMetadata metadata = MetadataReader.readFooter(source, Optional.empty());
        if (metadata.getParquetMetadata().isSetEncryption_algorithm()) {
            throw Decryption.unsupported(source);
        }
        return metadata;
    }

    public static ParquetReader newReader(
            Optional<String> createdBy,
            List<Column> columns,
            List<RowGroupInfo> groups,
            ParquetDataSource source,
            AggregatedMemoryContext memory,
            ParquetReaderOptions options,
            Function<Exception, RuntimeException> failures,
            Optional<TupleDomainParquetPredicate> predicate,
            FileCiphers ciphers)
            throws IOException {
        return new ParquetReader(
                createdBy, columns, false, groups, source, UTC, memory, options, failures, predicate, Optional.empty());
    }

    public static PageReader uncompressedPages(ParquetDataSourceId id, List<Page> pages) {
        return new PageReader(id, CompressionCodec.UNCOMPRESSED, pages.iterator(), false, false);
    }

    public static ColumnIndexStore pageIndexes(
            ParquetDataSource source, BlockMetadata group, Set<ColumnPath> read, Set<ColumnPath> filtered) {
        return new TrinoColumnIndexStore(source, group, read, filtered);
    }

    public static Optional<BloomFilterStore> bloomFilters(
            ParquetDataSource source,
            BlockMetadata group,
            TupleDomain<ColumnDescriptor> domain,
            ParquetReaderOptions options) {
        return BloomFilterStore.getBloomFilterStore(source, group, domain, options);
    }

    public static boolean mayMatch(
            TupleDomainParquetPredicate predicate,
            PrunedBlockMetadata chunks,
            ParquetDataSource source,
            Map<List<String>, ColumnDescriptor> descriptors,
            TupleDomain<ColumnDescriptor> domain,
            Optional<ColumnIndexStore> indexes,
            Optional<BloomFilterStore> filters,
            int maxRanges,
            FileCiphers ciphers)
            throws IOException {
        return PredicateUtils.predicateMatches(
                predicate, chunks, source, descriptors, domain, indexes, filters, UTC, maxRanges);
    }

    /** Returns the JDK's inflater, because the binding to the faster libdeflate needs Java 25. */
    public static Decompressor newInflater() {
        return new DeflateDecompressor();
    }

    /** Returns raw deflate data of the fastest level. */
    public static Slice deflateFast(Slice data) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
        try {
            deflater.setInput(data.toByteBuffer());
            deflater.finish();
            DynamicSliceOutput out = new DynamicSliceOutput(data.length() / 3);
            byte[] part = new byte[1 << 16];
            while (!deflater.finished()) {
                out.writeBytes(part, 0, deflater.deflate(part));
            }
            return out.slice();
        } finally {
            deflater.end();
        }
    }

    public static DataPageV1 dataPage(
            Slice data,
            int values,
            int size,
            long firstRow,
            ParquetEncoding repetitions,
            ParquetEncoding definitions,
            ParquetEncoding encoding,
            int index) {
        return new DataPageV1(data, values, size, OptionalLong.of(firstRow), repetitions, definitions, encoding);
    }

    public static long offset(DiskRange range) {
        return range.getOffset();
    }

    public static long length(DiskRange range) {
        return range.getLength();
    }

    /** Returns options for Parquet's first encodings, which every engine that reads Hudi tables knows. */
    public static ParquetWriterOptions.Builder writerOptions() {
        return ParquetWriterOptions.builder();
    }

    /** Returns about how many bytes the writer has taken, once encoded. */
    public static long bufferedBytes(ParquetWriter writer) {
        return writer.getWrittenBytes() + writer.getBufferedBytes();
    }
}
