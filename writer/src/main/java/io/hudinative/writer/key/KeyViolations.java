/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

import com.google.common.base.Ascii;
import io.airlift.slice.Slice;
import io.hudinative.commit.index.IndexType;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.TrinoException;

/** The errors of statements that would leave a key with two rows. */
public final class KeyViolations {
    private static final int SHOWN_CHARACTERS = 200;

    private KeyViolations() {}

    public static TrinoException repeated(Slice key) {
        return violation("More than one row would have the record key '%s'".formatted(shown(key)));
    }

    public static TrinoException known(Slice key) {
        return violation("The table already has a row with the record key '%s'. To change that row, use MERGE"
                .formatted(shown(key)));
    }

    public static TrinoException stored(Slice key) {
        return violation(
                "The table has more than one row with the record key '%s', and a record index can name only one"
                        .formatted(shown(key)));
    }

    public static TrinoException ambiguous(Slice key) {
        return violation(
                "Several other partitions have a row with the record key '%s', so it is not clear which one moves"
                        .formatted(shown(key)));
    }

    /** Fails if two rows have a key in different partitions, and it is unknown whether one is a version of the other. */
    public static void checkScope(WritePlan plan, Slice key, String partition, String otherPartition) {
        if (!partition.equals(otherPartition)
                && plan.recordIndex().isEmpty()
                && new IndexType(plan.properties()).scopeUnknown()) {
            throw violation(
                    "The record key '%s' would be in two partitions, and the table does not record whether Flink kept its keys unique across them. In extra_properties, set %s to true, as is the default of Flink, or to false"
                            .formatted(shown(key), IndexType.GLOBAL_KEYS));
        }
    }

    private static String shown(Slice key) {
        return Ascii.truncate(key.toStringUtf8(), SHOWN_CHARACTERS, "...");
    }

    private static TrinoException violation(String message) {
        return new TrinoException(CONSTRAINT_VIOLATION, message);
    }
}
