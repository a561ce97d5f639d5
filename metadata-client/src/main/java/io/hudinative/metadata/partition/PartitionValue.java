/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.partition;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.predicate.NullableValue;
import java.util.Optional;

/**
 * What a partition's path says about one partition column.
 *
 * @param text the path's own spelling of the value; empty for the default partition, or where the path has no such part
 */
public record PartitionValue(ColumnReference column, Optional<String> text, Certainty certainty) {
    public enum Certainty {
        /** Every row has this value. */
        EXACT,
        /** The default partition of a text column, whose rows hold null or the empty string. */
        NULL_OR_EMPTY,
        /** The text is a formatted time that the rows' values fall into. */
        TIME_BUCKET,
        /** The path proves nothing, so the value must be read from the files. */
        UNKNOWN
    }

    /** The value of every row if {@link Certainty#EXACT}, and otherwise that of rows whose file lacks the column. */
    public NullableValue value() {
        return text.flatMap(value -> TrinoTypes.parse(column.type(), value))
                .orElseGet(() -> NullableValue.asNull(TrinoTypes.of(column.type())));
    }
}
