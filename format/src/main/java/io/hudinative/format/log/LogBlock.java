/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/**
 * Describes one block of a log file: where its content lies, and what its header says.
 *
 * @param instant the time of the write that appended the block
 * @param partial whether the records hold only the fields that the write changed
 * @param rollbackTarget for a command block, the instant whose earlier blocks it cancels
 * @param compactedInstants for a block written by log compaction, the instants whose blocks it replaces
 */
public record LogBlock(
        Type type,
        InstantTime instant,
        Optional<Schema> schema,
        boolean partial,
        Optional<InstantTime> rollbackTarget,
        List<InstantTime> compactedInstants,
        Optional<RecordPositions> positions,
        long contentOffset,
        long contentLength) {

    public enum Type {
        COMMAND,
        DELETE,

        AVRO,
        HFILE,
        PARQUET,
        CHANGES
    }

    public boolean holdsRecords() {
        return type == Type.AVRO || type == Type.HFILE || type == Type.PARQUET;
    }

    public Schema requireSchema() {
        return schema.filter(found -> found.getType() == Schema.Type.RECORD)
                .orElseThrow(() -> new MalformedException("a data block has no record schema"));
    }
}
