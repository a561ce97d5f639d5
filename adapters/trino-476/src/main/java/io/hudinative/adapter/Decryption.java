/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.inject.Module;
import io.trino.parquet.ParquetDataSource;
import io.trino.spi.TrinoException;

/** Stands in for decryption, which the Parquet library of Trino 476 lacks. */
public final class Decryption {
    public static final Decryption NONE = new Decryption();

    private Decryption() {}

    public static Module module() {
        return binder -> binder.bind(Decryption.class).toInstance(NONE);
    }

    static TrinoException unsupported(ParquetDataSource source) {
        return new TrinoException(
                NOT_SUPPORTED,
                "Parquet file %s is encrypted, which takes Trino 482 or later".formatted(source.getId()));
    }

    /** Whether the catalog has a source of keys at all. */
    public boolean hasKeys() {
        return false;
    }

    public static boolean failed(Throwable cause) {
        return false;
    }
}
