/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.file;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * The statistics of one column in one file or partition.
 *
 * @param min is empty, like {@code max}, if all values are null
 * @param values counts the nulls too
 */
public record ColumnRange(
        Optional<Bound> min, Optional<Bound> max, long values, long nulls, long storedBytes, long rawBytes) {
    public static final ColumnRange EMPTY = new ColumnRange(Optional.empty(), Optional.empty(), 0, 0, 0, 0);

    public ColumnRange plus(ColumnRange other) {
        return new ColumnRange(
                Stream.concat(min.stream(), other.min.stream()).min(Bound.ORDER),
                Stream.concat(max.stream(), other.max.stream()).max(Bound.ORDER),
                values + other.values,
                nulls + other.nulls,
                storedBytes + other.storedBytes,
                rawBytes + other.rawBytes);
    }

    public ColumnRange withSizes(long stored, long raw) {
        return new ColumnRange(min, max, values, nulls, stored, raw);
    }
}
