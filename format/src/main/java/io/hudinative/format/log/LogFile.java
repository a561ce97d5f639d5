/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import java.util.List;

/**
 * A log file of a file slice, in which a merge-on-read table appends changes to the slice's base file.
 *
 * @param committed the byte ranges that completed commits say they wrote. A broken block inside them is damage, whereas
 *     elsewhere it may be the harmless remains of a failed write
 */
public record LogFile(String name, long length, long modifiedMillis, List<ByteRange> committed) {
    /** @param entries the number of records and deletes that the commit wrote there, or zero if that is not known */
    public record ByteRange(long start, long end, long entries) {
        public ByteRange(long start, long end) {
            this(start, end, 0);
        }
    }

    /**
     * Returns how many records and deletes a reader must find to prove that nothing is lost, if the file is shorter
     * than a commit says. Otherwise no proof is needed, and the result is zero.
     */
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

    /**
     * Returns the log with the length that it has in storage. Before table version 8 a log can grow after its size was
     * recorded, and the recorded size can also be too high. A shorter length is accepted only if a count of entries can
     * prove that nothing is lost, so that a truncated file still fails when it is read.
     */
    public LogFile withRealLength(long stored) {
        LogFile real = withLength(stored);
        return stored >= length || real.entriesInDoubt() > 0 ? real : this;
    }
}
