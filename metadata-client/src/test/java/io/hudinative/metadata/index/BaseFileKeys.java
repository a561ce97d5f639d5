/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;

/** The record keys that a base file really holds. */
final class BaseFileKeys {
    private BaseFileKeys() {}

    static List<String> of(Snapshot snapshot, FileSlice slice) {
        List<String> keys = new ArrayList<>();
        try (ParquetFile file = ParquetFile.open(snapshot.table(), slice.firstFile())) {
            file.forEachBinaryRow(
                    List.of(MetaColumns.RECORD_KEY),
                    row -> keys.add(row.getFirst().toStringUtf8()));
        }
        return keys;
    }
}
