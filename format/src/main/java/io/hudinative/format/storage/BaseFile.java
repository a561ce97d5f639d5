/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.hudinative.format.time.InstantTime;
import java.util.Optional;

/** @param bootstrapSource holds the data columns where this file holds only the meta columns */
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
