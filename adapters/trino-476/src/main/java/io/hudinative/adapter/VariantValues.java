/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.internals.Release;
import io.trino.spi.TrinoException;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;

/** Refuses variant columns. The zip for these releases is built on Trino 476, which has no such type. */
@SuppressWarnings("DoNotCallSuggester") // The shared code calls these on every release.
public final class VariantValues {
    private VariantValues() {}

    public static Type type() {
        throw unsupported();
    }

    public static void write(RowType shape, SqlRow stored, BlockBuilder out) {
        throw unsupported();
    }

    private static TrinoException unsupported() {
        return new TrinoException(
                NOT_SUPPORTED,
                "A table with a variant column cannot be read on Trino %s. That needs Trino 482 or later"
                        .formatted(Release.current().server()));
    }
}
