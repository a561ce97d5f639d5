/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.hudinative.format.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFileScanner;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Checks that the catalog has the encryption key of a column in a file. Hudi stores column statistics in the clear even
 * where Parquet encrypts the column, so a value from statistics may be shown only after its file has passed this check.
 */
public record ColumnKeys(TableAccess table) {
    // No fact of an encrypted table is stored, so a check that is found on disk was of a plain file.
    private static final FactType<Subject, Boolean> CHECKED =
            new FactType<>(new CacheType<>("columnKeys", (_, _) -> 500), 1, FactCodec.json(Boolean.class));
    private static final int LOG_WINDOW_BYTES = 16 << 10;

    /** @param file counts the slice's files, of which the base file is the first */
    public record Source(FileSlice slice, int file, ColumnReference column) {}

    private record Subject(FileIdentity file, String column) {}

    /** Fails as a read of the column would. A lost or damaged file passes, as nothing shows that it was encrypted. */
    public void check(Source source) {
        StoredFile file = source.slice().files().get(source.file());
        StorageErrors.whenReadable(() -> table.facts(CHECKED)
                .get(new Subject(table.identify(file), source.column().dottedName()), () -> {
                    if (source.file() == 0 && source.slice().base().isPresent()) {
                        // With a size of one byte, the footer is read alone, without the pages before it.
                        check(ParquetFile.open(table, file, 1), source.column());
                    } else {
                        checkLog(file, source.column());
                    }
                    return true;
                }));
    }

    /** Whether {@link #check} passes. Before Trino 482, any encrypted file is unsupported. */
    public boolean atHand(Source source) {
        try {
            check(source);
            return true;
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                HUDI_DECRYPTION_FAILED.orRethrow(e);
            }
            return false;
        }
    }

    /**
     * Whether a slice may be skipped by the column's statistics. A user who lacks the key could otherwise search for a
     * value by whether a filter fails or finds nothing. Only a catalog with keys pays for this with a read of footers.
     */
    boolean allowPruning(FileSlice slice, ColumnReference column) {
        return !table.decryption().hasKeys()
                || IntStream.range(0, slice.files().size()).allMatch(file -> atHand(new Source(slice, file, column)));
    }

    /** Of a log's blocks, only those in Parquet can be encrypted. */
    private void checkLog(StoredFile log, ColumnReference column) {
        try (FileBytes bytes = new PrefetchedBytes(table.storage().open(log), LOG_WINDOW_BYTES)) {
            for (LogBlock block : table.parse(log.path(), () -> LogFileScanner.scan(bytes, List.of()))) {
                if (block.type() == LogBlock.Type.PARQUET) {
                    check(ParquetFile.inLog(table, log, block.contentOffset(), new BlockContent(bytes, block)), column);
                }
            }
        }
    }

    /** Statistics are never used for a column that was renamed, so the file has the column under today's name. */
    private static void check(ParquetFile file, ColumnReference column) {
        try (file) {
            file.checkReadable(column.dottedName());
        }
    }

    private record BlockContent(FileBytes log, LogBlock block) implements FileBytes {
        @Override
        public long length() {
            return block.contentLength();
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) {
            checkRange(position, length);
            log.readFully(block.contentOffset() + position, buffer, offset, length);
        }

        @Override
        public void close() {}
    }
}
