/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.airlift.slice.Slice;
import io.hudinative.adapter.Decryption;
import io.hudinative.adapter.FileCiphers;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.encoding.BloomFilter;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.MeteredBytes;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.AbstractParquetDataSource;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SourcePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** An open Parquet file, or a Parquet block inside a log file, for use by one thread. */
public final class ParquetFile implements AutoCloseable {
    private static final int TRAILER_BYTES = 8;
    // This is enough for a footer with Hudi's largest default bloom filter and for the page indexes before it, so that
    // one request fetches them all.
    private static final int TAIL_BYTES = 1280 << 10;
    private static final CacheType<FileIdentity.Part, ParquetFooter> FOOTERS = CacheType.of("parquetFooters");
    private static final ParquetReaderOptions DEFAULTS = ParquetReaderOptions.defaultOptions();
    private static final List<String> BLOOM_FILTER_KEYS =
            List.of("org.apache.hudi.bloomfilter", "com.uber.hoodie.bloomfilter");

    private final TableAccess table;
    private final StoredFile file;
    private final long start;
    private final LongFunction<FileBytes> opener;
    private final int tailBytes;
    private PrefetchedBytes bytes;
    private ParquetFooter footer;
    private FileCiphers ciphers;

    /** A call into Trino's Parquet reader, whose failures {@link #guard} translates. */
    public interface Read<T> {
        T run() throws IOException;
    }

    private ParquetFile(
            TableAccess table,
            StoredFile file,
            long start,
            long length,
            LongFunction<FileBytes> opener,
            int tailBytes) {
        this.tailBytes = tailBytes;
        this.table = table;
        this.file = file;
        this.start = start;
        this.opener = opener;
        this.bytes = new PrefetchedBytes(opener.apply(length));
    }

    /** @param start the offset of the block's content in the log file */
    public static ParquetFile inLog(TableAccess table, StoredFile log, long start, FileBytes content) {
        return new ParquetFile(table, log, start, content.length(), _ -> content, 0);
    }

    public static ParquetFile open(TableAccess table, StoredFile file) {
        return open(table, file, 0);
    }

    /**
     * @param wholeFileBytes a file up to this size is read with one request. Zero means that only a few rows are
     *     wanted, so the page indexes are fetched along with the footer
     */
    public static ParquetFile open(TableAccess table, StoredFile file, int wholeFileBytes) {
        return new ParquetFile(
                table,
                file,
                0,
                file.length(),
                length -> {
                    FileBytes bytes = new MeteredBytes(table.storage().open(file.withLength(length)), table.counters());
                    return length <= wholeFileBytes ? new PrefetchedBytes(bytes, wholeFileBytes) : bytes;
                },
                wholeFileBytes == 0 ? TAIL_BYTES : 0);
    }

    /** Opens the file again for another thread, sharing the ranges that have been fetched so far. */
    public PrefetchedBytes openAgain() {
        long length = footer().fileLength();
        return bytes.through(new MeteredBytes(table.storage().open(file.withLength(length)), table.counters()));
    }

    public TableAccess table() {
        return table;
    }

    public FileIdentity identity() {
        return table.identify(file);
    }

    public long start() {
        return start;
    }

    public FileBytes bytes() {
        return bytes;
    }

    public ParquetFooter footer() {
        if (footer == null) {
            footer = table.cache(FOOTERS).get(identity().at(start), () -> {
                ParquetMetadata metadata = findMetadata();
                ciphers = guard(() -> FileCiphers.of(metadata));
                return guard(() -> ParquetFooter.of(bytes.length(), metadata, ciphers));
            });
            reopen(footer.fileLength());
            if (footer.encrypted()) {
                table.shelf().markEncrypted();
            }
        }
        return footer;
    }

    /** Returns the ciphers of an encrypted file. They are not thread-safe, so they are not cached with the footer. */
    public FileCiphers ciphers() {
        if (footer().encrypted() && ciphers == null) {
            ciphers = guard(() -> FileCiphers.of(readMetadata()));
        }
        return requireNonNullElse(ciphers, FileCiphers.NONE);
    }

    /**
     * Fails if the column is encrypted with a key that this node lacks. A column that the file does not have passes.
     */
    public void checkReadable(String dottedName) {
        footer().schema().getColumns().stream()
                .filter(column -> String.join(".", column.getPath()).equalsIgnoreCase(dottedName))
                .forEach(this::checkReadable);
    }

    public void checkReadable(ColumnDescriptor column) {
        ColumnPath path = ColumnPath.get(column.getPath());
        if (ciphers().locks(path)) {
            String subject = "column %s in %s".formatted(path.toDotString(), file.name());
            throw StorageErrors.undecryptable(table.location(), subject, "its key is not at hand", null);
        }
    }

    /**
     * Reads the footer, and tries again at the file's real length if the recorded length has none. A writer that
     * flushes a file several times may record the wrong length, and a footer at the real end proves the file complete.
     */
    private ParquetMetadata findMetadata() {
        try {
            return guard(this::readMetadata);
        } catch (TrinoException e) {
            if (start > 0 || !HUDI_BAD_DATA.matches(e)) {
                throw e;
            }
            reopen(table.storage()
                    .stat(file.path())
                    .map(StoredFile::length)
                    .filter(real -> real != bytes.length())
                    .orElseThrow(() -> e));
            return StorageErrors.whenReadable(() -> guard(this::readMetadata)).orElseThrow(() -> e);
        }
    }

    private void reopen(long length) {
        if (length != bytes.length()) {
            bytes.close();
            bytes = new PrefetchedBytes(opener.apply(length));
        }
    }

    /** Reads the bloom filter of record keys that Hudi may have stored in the footer. */
    public Optional<BloomFilter> readBloomFilter() {
        if (table.decryption().hasKeys()) {
            // Reading the footer keeps the filter off the disk if the file is encrypted.
            footer();
        }
        return guard(() -> {
            Map<String, String> properties = findMetadata().getFileMetaData().getKeyValueMetaData();
            return BLOOM_FILTER_KEYS.stream()
                    .map(properties::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .map(text -> BloomFilter.decode(
                            utf8Slice(text), properties.getOrDefault("hoodie_bloom_filter_type_code", "SIMPLE")));
        });
    }

    private ParquetMetadata readMetadata() throws IOException {
        int tail = (int) Math.min(tailBytes, bytes.length());
        if (tail > 0) {
            bytes.fetch(bytes.length() - tail, tail);
        }

        try {
            return ParquetCalls.readFooter(dataSource(DEFAULTS), table.maxFooterSize(), table.decryption());
        } catch (ParquetCorruptionException e) {
            int declared = bytes.length() < TRAILER_BYTES
                    ? 0
                    : bytes.read(bytes.length() - TRAILER_BYTES, Integer.BYTES).getInt(0);
            if (declared > table.maxFooterSize().toBytes() && declared < bytes.length()) {
                throw MalformedException.pastLimit(
                        "its footer of %s bytes is larger than parquet.max-footer-read-size".formatted(declared));
            }
            throw e;
        }
    }

    /** Returns this file as a source for Trino's Parquet reader. Closing the source leaves this file open. */
    public ParquetDataSource dataSource(ParquetReaderOptions options) {
        return new AbstractParquetDataSource(new ParquetDataSourceId(file.name()), bytes.length(), options) {
            @Override
            protected void readInternal(long position, byte[] buffer, int offset, int length) {
                bytes.readFully(position, buffer, offset, length);
            }
        };
    }

    /** Runs a read, and turns whatever the Parquet decoders throw into a Trino error that names the file. */
    public <T> T guard(Read<T> read) {
        try {
            return read.run();
        } catch (IOException | RuntimeException e) {
            throw failure(e);
        }
    }

    public TrinoException failure(Exception cause) {
        if (!HUDI_DECRYPTION_FAILED.matches(cause)
                && Throwables.getCausalChain(cause).stream().anyMatch(Decryption::failed)) {
            return StorageErrors.undecryptable(table.location(), file.name(), cause.getMessage(), cause);
        }
        return Throwables.getCausalChain(cause).stream()
                .filter(TrinoException.class::isInstance)
                .map(TrinoException.class::cast)
                .findFirst()
                .orElseGet(() -> isOwnFault(cause)
                        ? new TrinoException(
                                GENERIC_INTERNAL_ERROR,
                                "The connector failed while reading %s of Hudi table %s"
                                        .formatted(file.path(), table.location()),
                                cause)
                        : StorageErrors.damaged(table.location(), file.path(), cause));
    }

    /**
     * Returns whether the exception shows a bug in the connector rather than a damaged file. Parquet's decoders throw
     * these types on damage too, so the place where it was thrown decides.
     */
    private static boolean isOwnFault(Exception cause) {
        return (cause instanceof NullPointerException
                        || cause instanceof ClassCastException
                        || cause instanceof IllegalStateException
                        || cause instanceof UnsupportedOperationException)
                && cause.getStackTrace().length > 0
                && cause.getStackTrace()[0].getClassName().startsWith("io.hudinative.");
    }

    /**
     * Reads top-level text or binary columns of a small file, such as one of the archived timeline. A null is passed as
     * an empty slice.
     */
    public void forEachBinaryRow(List<String> names, Consumer<List<Slice>> action) {
        guard(() -> {
            List<Column> columns = new ArrayList<>();
            for (String name : names) {
                ParquetColumn column = footer().root()
                        .child(name)
                        .orElseThrow(() -> new MalformedException("it has no column " + name));
                ColumnDescriptor leaf = column.descriptor().orElseThrow();
                columns.add(new Column(name, new PrimitiveField(VARBINARY, column.required(), leaf, columns.size())));
            }
            ParquetDataSource source = dataSource(DEFAULTS);
            List<RowGroupInfo> groups = new ArrayList<>();
            for (BlockMetadata group : footer().rowGroups()) {
                PrunedBlockMetadata chunks = PrunedBlockMetadata.createPrunedColumnsMetadata(
                        group, source.getId(), ParquetTypeUtils.getDescriptors(footer().schema(), footer().schema()));
                groups.add(new RowGroupInfo(chunks, group.fileRowCountOffset(), Optional.empty()));
            }
            try (ParquetReader reader = newReader(
                    columns, groups, source, newSimpleAggregatedMemoryContext(), DEFAULTS, Optional.empty())) {
                for (SourcePage lazy = reader.nextPage(); lazy != null; lazy = reader.nextPage()) {
                    Page page = lazy.getPage();
                    IntStream.range(0, page.getPositionCount())
                            .forEach(row -> action.accept(IntStream.range(0, names.size())
                                    .mapToObj(channel -> VARBINARY.getSlice(page.getBlock(channel), row))
                                    .toList()));
                }
            }
            return columns;
        });
    }

    public ParquetReader newReader(
            List<Column> columns,
            List<RowGroupInfo> groups,
            ParquetDataSource source,
            AggregatedMemoryContext memory,
            ParquetReaderOptions options,
            Optional<TupleDomainParquetPredicate> predicate)
            throws IOException {
        return ParquetCalls.newReader(
                footer().createdBy(), columns, groups, source, memory, options, this::failure, predicate, ciphers());
    }

    @Override
    public void close() {
        bytes.close();
    }
}
