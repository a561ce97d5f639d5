/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import java.util.List;

/** @param committed the parts that commits vouch for. Elsewhere a failed write may have left a torn block */
public record LogFile(String name, long length, long modifiedMillis, List<ByteRange> committed) {
    /** @param entries how many records and deletes the commit counted there, or zero if it did not */
    public record ByteRange(long start, long end, long entries) {
        public ByteRange(long start, long end) {
            this(start, end, 0);
        }
    }

    /** The entries that must be found in it, if it is shorter than a commit says, to prove that none is lost. */
    public long entriesInDoubt() {
        if (committed.stream().allMatch(range -> range.end() <= length)) {
            return 0;
        }
        // A commit may list one write several times.
        return committed.stream()
                .collect(toImmutableMap(ByteRange::start, ByteRange::entries, Math::max))
                .values()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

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
