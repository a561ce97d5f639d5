/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/**
 * Where one block lies in its log file, and what its header says.
 *
 * @param partial whether its records hold only the fields that were written
 * @param compactedInstants those whose blocks it replaces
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
