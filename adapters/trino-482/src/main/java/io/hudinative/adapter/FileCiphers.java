/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import com.google.common.collect.Streams;
import io.trino.parquet.crypto.FileDecryptionContext;
import io.trino.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Holds the ciphers that decrypt one open Parquet file. It is not thread-safe. */
public final class FileCiphers {
    public static final FileCiphers NONE = new FileCiphers(Optional.empty(), Set.of());

    private final Optional<FileDecryptionContext> context;
    private final Set<ColumnPath> locked;

    private FileCiphers(Optional<FileDecryptionContext> context, Set<ColumnPath> locked) {
        this.context = context;
        this.locked = locked;
    }

    public static FileCiphers of(ParquetMetadata metadata) throws IOException {
        FileDecryptionContext context = metadata.getDecryptionContext().orElse(null);
        if (context == null) {
            return NONE;
        }
        Set<ColumnPath> locked = new HashSet<>();
        Streams.forEachPair(
                metadata.getBlocks().stream().flatMap(group -> group.columns().stream()),
                metadata.getParquetMetadata().getRow_groups().stream().flatMap(group -> group.getColumns().stream()),
                (chunk, stored) -> {
                    if (stored.isSetCrypto_metadata()
                            && context.getColumnDecryptionContext(chunk.getPath())
                                    .isEmpty()) {
                        locked.add(chunk.getPath());
                    }
                });
        return new FileCiphers(Optional.of(context), locked);
    }

    public boolean encrypted() {
        return context.isPresent();
    }

    /** Whether the column is encrypted with a key that is not at hand. */
    public boolean locks(ColumnPath column) {
        return locked.contains(column);
    }

    Optional<FileDecryptionContext> context() {
        return context;
    }
}
