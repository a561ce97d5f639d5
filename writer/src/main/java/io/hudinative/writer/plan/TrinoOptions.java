/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.plan;

import io.hudinative.metadata.properties.TableProperties;

/** The entries of hoodie.properties that say how far a table is in Trino's hands. Hudi ignores them. */
public record TrinoOptions(TableProperties properties) {
    public static final String SOLE_WRITER = "trino.sole-writer";
    public static final String UPKEEP = "trino.upkeep";
    public static final String LOGS_ONLY = "trino.logs-only";

    /** Whether the operator has declared that no other engine writes the table. */
    public boolean soleWriter() {
        return properties.flag(SOLE_WRITER).orElse(false);
    }

    /** Whether Trino compacts, cleans and archives the table after its writes. */
    public boolean upkeep() {
        return properties.flag(UPKEEP).orElse(false);
    }

    /**
     * Whether statements put their changes of rows into logs, as Flink's jobs do. A streaming read of Flink's takes a base
     * file that lies between other files of its group for a compaction's, and skips it. The option counts only with a sole
     * writer, because Spark's default index misses a key that only a log holds.
     */
    public boolean logsOnly() {
        return soleWriter()
                && properties.mergeOnRead()
                && properties.flag(LOGS_ONLY).orElse(false);
    }
}
