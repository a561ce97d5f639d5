/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.parquet.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Stands in for a file's ciphers. On these releases, reading the footer of an encrypted file fails. */
public final class FileCiphers {
    public static final FileCiphers NONE = new FileCiphers();

    private FileCiphers() {}

    public static FileCiphers of(ParquetMetadata metadata) {
        return NONE;
    }

    public boolean encrypted() {
        return false;
    }

    public boolean locks(ColumnPath column) {
        return false;
    }
}
