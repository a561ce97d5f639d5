/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.hudinative.format.time.InstantTime;
import java.util.Optional;

/**
 * The base file of a file slice, which holds the slice's rows before any log file is applied.
 *
 * @param bootstrapSource for a table that Hudi bootstrapped from existing Parquet files, the original file. It holds
 *     the data columns, and this file holds only Hudi's meta columns
 */
public record BaseFile(String name, long length, long modifiedMillis, Optional<StoredFile> bootstrapSource) {
    public FileName parsedName() {
        return FileName.parse(name).orElseThrow();
    }

    public InstantTime instant() {
        return parsedName().instant();
    }

    public StoredFile stored(String partition) {
        return new StoredFile(StoredFile.join(partition, FileName.onStorage(name)), length, modifiedMillis);
    }
}
