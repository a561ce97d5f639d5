/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import io.hudinative.metadata.storage.StoredFile;
import java.util.List;

/** @param committed the parts that commits vouch for. Elsewhere a failed write may have left a torn block */
public record LogFile(String name, long length, long modifiedMillis, List<ByteRange> committed) {
    public record ByteRange(long start, long end) {}

    public FileName parsedName() {
        return FileName.parse(name).orElseThrow();
    }

    public StoredFile stored(String partition) {
        return new StoredFile(StoredFile.join(partition, name), length, modifiedMillis);
    }

    public LogFile withLength(long other) {
        return new LogFile(name, other, modifiedMillis, committed);
    }
}
