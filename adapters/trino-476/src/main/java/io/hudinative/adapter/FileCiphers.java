/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.parquet.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** No encrypted file gets this far on these releases. */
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
