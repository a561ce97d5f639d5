/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static org.joda.time.DateTimeZone.UTC;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.Decompressor;
import io.airlift.compress.v3.deflate.DeflateCompressor;
import io.airlift.compress.v3.deflate.DeflateDecompressor;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.airlift.units.DataSize;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.BloomFilterStore;
import io.trino.parquet.Column;
import io.trino.parquet.DataPageV1;
import io.trino.parquet.DiskRange;
import io.trino.parquet.Page;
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
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Makes the calls into Trino's Parquet library that differ between releases. */
public final class ParquetCalls {
    // A file with an encrypted footer ends with PARE, and any other with PAR1.
    private static final byte LAST_BYTE_IF_ENCRYPTED = 'E';
    private static final ThreadLocal<Compressor> DEFLATER = ThreadLocal.withInitial(() -> DeflateCompressor.create(1));

    private ParquetCalls() {}

    public static DataSize maxFooterSize(ParquetReaderOptions options) {
        return options.getMaxFooterReadSize();
    }

    public static long maxPageBytes(ParquetReaderOptions options) {
        return options.getMaxPageReadSize().toBytes();
    }

    public static ParquetMetadata readFooter(ParquetDataSource source, DataSize maxSize, Decryption keys)
            throws IOException {
        ParquetReaderOptions options =
                ParquetReaderOptions.builder().withMaxFooterReadSize(maxSize).build();
        Slice footer = MetadataReader.readFooterBytes(source, options);
        // A catalog can have both plain and encrypted files, and Trino 483 refuses a plain file if it is given keys.
        if (footer.getByte(footer.length() - 1) != LAST_BYTE_IF_ENCRYPTED) {
            FileMetaData plain = parsePlain(footer);
            if (!plain.isSetEncryption_algorithm()) {
                return new ParquetMetadata(plain, source.getId(), Optional.empty());
            }
        }
        return MetadataReader.parseFooter(
                source.getId(), source.getEstimatedSize(), footer, Optional.empty(), Optional.of(keys.properties()));
    }

    /**
     * Parses a footer with Thrift directly. Parquet's own parser interns every string, and that takes most of its time
     * when Hudi has put a bloom filter of a megabyte into the footer.
     */
    private static FileMetaData parsePlain(Slice footer) throws IOException {
        try {
            FileMetaData metadata = new FileMetaData();
            metadata.read(
                    new TCompactProtocol(new TIOStreamTransport(footer.getInput()), footer.length(), footer.length()));
            return metadata;
        } catch (TException e) {
            throw new IOException("its footer does not parse: " + e.getMessage(), e);
        }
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
                createdBy,
                columns,
                false,
                groups,
                source,
                UTC,
                memory,
                options,
                failures,
                predicate,
                Optional.empty(),
                ciphers.context());
    }

    public static PageReader uncompressedPages(ParquetDataSourceId id, List<Page> pages) {
        return new PageReader(
                id, CompressionCodec.UNCOMPRESSED, pages.iterator(), false, false, Optional.empty(), -1, -1);
    }

    public static ColumnIndexStore pageIndexes(
            ParquetDataSource source, BlockMetadata group, Set<ColumnPath> read, Set<ColumnPath> filtered) {
        return new TrinoColumnIndexStore(source, group, read, filtered, Optional.empty());
    }

    public static Optional<BloomFilterStore> bloomFilters(
            ParquetDataSource source,
            BlockMetadata group,
            TupleDomain<ColumnDescriptor> domain,
            ParquetReaderOptions options) {
        return BloomFilterStore.getBloomFilterStore(source, group, domain, options, Optional.empty());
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
                predicate, chunks, source, descriptors, domain, indexes, filters, UTC, maxRanges, ciphers.context());
    }

    /** Returns libdeflate's inflater where that library loads, and otherwise the JDK's. */
    public static Decompressor newInflater() {
        return DeflateDecompressor.create();
    }

    /** Returns raw deflate data of the fastest level, from libdeflate where that library loads. */
    public static Slice deflateFast(Slice data) {
        byte[] out = new byte[DEFLATER.get().maxCompressedLength(data.length())];
        return Slices.wrappedBuffer(
                out,
                0,
                DEFLATER.get().compress(data.byteArray(), data.byteArrayOffset(), data.length(), out, 0, out.length));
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
        return new DataPageV1(data, values, size, OptionalLong.of(firstRow), repetitions, definitions, encoding, index);
    }

    public static long offset(DiskRange range) {
        return range.offset();
    }

    public static long length(DiskRange range) {
        return range.length();
    }

    /** Returns options for Parquet's first encodings, which every engine that reads Hudi tables knows. */
    public static ParquetWriterOptions.Builder writerOptions() {
        return ParquetWriterOptions.builder().setUseDeltaLengthByteArrayEncoding(false);
    }

    /** Returns about how many bytes the writer has taken, once encoded. */
    public static long bufferedBytes(ParquetWriter writer) {
        return writer.getEstimatedWrittenBytes();
    }
}
